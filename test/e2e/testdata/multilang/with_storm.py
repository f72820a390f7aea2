import sys
import time

import storm


class Numbers(storm.Spout):
    last = 0

    def initialize(self, conf, context):
        self.count = conf["count"]

    def nextTuple(self):
        if self.last < self.count:
            time.sleep(0.01)
            self.last += 1
            self.fail(self.last)

    def fail(self, n):
        storm.emit([n, "žluť 🌩"], id=n)


class Picky(storm.BasicBolt):
    failed = False

    def process(self, tup):
        if tup.values[0] == 7 and not self.failed:
            self.failed = True
            raise ValueError("not yet")
        storm.emit([tup.values[0], tup.values[1].upper()])


{"Numbers": Numbers, "Picky": Picky}[sys.argv[1]]().run()
