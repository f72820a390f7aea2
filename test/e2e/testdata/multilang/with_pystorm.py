import sys
import time

from pystorm import Bolt, ReliableSpout


class Numbers(ReliableSpout):
    last = 0

    def next_tuple(self):
        if self.last < self.storm_conf["count"]:
            time.sleep(0.01)
            self.last += 1
            self.emit([self.last, "žluť 🌩"], tup_id=self.last, need_task_ids=True)


class Picky(Bolt):
    auto_ack = False
    failed = False

    def process(self, tup):
        if tup.values.n == 7 and not self.failed:
            self.failed = True
            self.fail(tup)
        else:
            self.logger.info("seen %s", tup.values.text)
            self.emit([tup.values.n, tup.values.text.upper()])
            self.ack(tup)

if __name__ == "__main__":
    {"Numbers": Numbers, "Picky": Picky}[sys.argv[1]]().run()
