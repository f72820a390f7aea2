"""A pystorm bolt that passes each tuple on."""

from pystorm import Bolt


class Relay(Bolt):
    def process(self, tup):
        self.emit(tup.values)


Relay().run()
