"""A bolt on Storm's own module that passes each tuple on."""

import storm


class Relay(storm.BasicBolt):
    def process(self, tup):
        storm.emit(tup.values)


Relay().run()
