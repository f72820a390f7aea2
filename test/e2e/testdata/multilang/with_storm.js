const storm = require("storm");

class Numbers extends storm.Spout {
  last = 0;

  initialize(conf, context, done) {
    this.count = conf.count;
    done();
  }

  nextTuple(done) {
    if (this.last < this.count) {
      setTimeout(() => this.fail(++this.last, done), 10);
    } else {
      done();
    }
  }

  fail(n, done) {
    this.emit({ tuple: [n, "žluť 🌩"], id: n }, () => done());
  }

  activate(done) { done(); }
  deactivate(done) { done(); }
  ack(n, done) { done(); }
}

class Picky extends storm.BasicBolt {
  failed = false;

  process(tuple, done) {
    const [n, text] = tuple.values;
    if (n === 7 && !this.failed) {
      this.failed = true;
      done(new Error("not yet"));
    } else {
      this.emit({ tuple: [n, text.toUpperCase()], anchorTupleId: tuple.id }, () => done());
    }
  }
}

new ({ Numbers, Picky }[process.argv[2]])().run();
