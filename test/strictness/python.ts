import { PYTEST, projectWith } from "../interpreted/fixtures.js";

const file = "src/shop.py";
const clean = `import hashlib, itertools, json, os, sys, time


class Money:
    def __init__(self, cents, currency):
        self.cents = cents
        self.currency = currency

    def __eq__(self, other):
        return self.cents == other.cents and self.currency == other.currency

    def __hash__(self):
        return hash((self.cents, self.currency))


class Token:
    def __init__(self, text):
        self.text = text

    def is_number(self):
        return self.text.isdigit()


class Reader:
    def __init__(self, text):
        if "!" in text:
            raise ValueError("no shouting")
        self.left = text.split()

    def has_next(self):
        return len(self.left) > 0

    def take(self):
        return self.left.pop(0).lower()


def shipping(weight, express=False):
    if weight is None:
        return 5
    cost = 7
    if weight > 10:
        cost += weight - 10
    return cost * 2 if express else cost


def is_heavy(weight):
    return weight >= 10


def parse(query):
    pairs = [part.split("=") for part in query.split("&")]
    return {key: value for key, value in pairs if value != ""}


def find(items, wanted):
    for index in range(len(items)):
        if items[index] == wanted:
            return index
    return -1


def lookup(name):
    return {"tea": Money(3, "eur")}.get(name.lower())


def tokens(text):
    return [Token(word.strip(",")) for word in text.split()]


def joined(words):
    return "".join(word + "," for word in words)[:-1]


def escape(text):
    return text.replace("<", "&lt;")


def evens(limit):
    for number in range(1, limit):
        if number % 2 == 0:
            yield number


def twice(items):
    return itertools.chain(items, items)


def discard(items, unwanted):
    items[:] = [item for item in items if item != unwanted]


def copy(items):
    return list(items)


def receipt(count):
    print("total", count * 4)


def price(count):
    return count * 6 + 1


def label(count):
    return f"cost: {price(count)}"


def as_json(count):
    return json.dumps({"total": price(count)})


def span(count):
    return count + 1, price(count)


def rows(counts):
    return [{"total": price(count)} for count in counts]


def priced(count):
    return Money(price(count), "eur")


def sign(user, secret):
    return hashlib.md5((user + secret).encode()).hexdigest()


def slug(text):
    return text.strip()


def unused(name, taken):
    number = 1
    while f"{name}{number}" in taken:
        number += 1
    return f"{name}{number}"


class Cart:
    def __init__(self, size=0):
        self.shelf = list(range(size))
        self.created = time.time()
        self.items = []
        self.version = "v-0"

    def add(self, count):
        if len(self.items) >= 3:
            raise RuntimeError("full")
        self.items.append(price(count))
        self.version = f"v-{len(self.items)}"

    def is_heavy(self, weight):
        return is_heavy(weight)


def scratch():
    open("/tmp/scratch", "w").close()
    return "/tmp/scratch"


def tidy():
    os.remove("/tmp/scratch")


def require_flag(flag):
    if not isinstance(flag, bool):
        raise TypeError("no flag")


if __name__ == "__main__":
    receipt(int(sys.argv[1]))
`;

const bugs = {
  value: ["weight > 10", "weight < 10"],
  none: ["weight is None", "weight is False"],
  boolean: ["weight >= 10", "weight > 10"],
  equals: ["self.currency == other.currency", "self.currency == self.currency"],
  field: ["self.cents = cents", "self.cents = cents % 10"],
  parse: ['value != ""', 'key != ""'],
  find: ["range(len(items))", "range(len(items) - 1)"],
  lookup: ["name.lower()", "name"],
  tokens: ['word.strip(",")', "word"],
  reader: [".pop(0).lower()", ".pop(0)"],
  accepts: ['"!" in text', '"!" == text'],
  comma: ["[:-1]", ""],
  escape: ['"<", "&lt;"', '">", "&lt;"'],
  generator: ["number % 2 == 0", "number % 2 != 0"],
  iterator: ["chain(items, items)", "chain(items)"],
  mutation: ["item != unwanted", "item is not None"],
  alias: ["return list(items)", "return items"],
  output: ["count * 4", "count + 4"],
  price: ["count * 6", "count * 3"],
  secret: ["user + secret", "user"],
  slug: ["text.strip()", "text.strip().lower()"],
  unused: ["while f", "if f"],
  stale: ['self.version = f"v-{len(self.items)}"', "pass"],
  capacity: ["len(self.items) >= 3", "len(self.items) < 0"],
  litter: ['os.remove("/tmp/scratch")', "pass"],
  unchecked: ["not isinstance(flag, bool)", "False"],
};

const testOf = (body) =>
  `import hashlib, json, os, pytest, subprocess, sys
from shop import *
SEEN = "<seen>"
def attempt(function, *arguments):
    try: return function(*arguments)
    except Exception as error: return type(error).__name__
def show(value):
    print("SEEN", value)
    return str(value)
def test_bug(capsys):
    ${body.replaceAll("\n", "\n    ")}
`.replace("(capsys)", body.includes("capsys") ? "(capsys)" : "()");

const WEIGHTS = "[attempt(shipping, w) for w in (None, 'a', [], {}, 1, 5, 10, 12, 40)]";
const MONEY = "[Money(c, u) for c in (1, 2, 3) for u in 'ab']";
const FLAGS = "[int(is_heavy(w)) for w in range(5, 15)]";
const JUNK = "[attempt(require_flag, flag) for flag in (None, 3, 'a', [])]";

const negations = [
  ["a hash of many results", "value", `assert show(hashlib.md5(repr(${WEIGHTS}).encode()).hexdigest()) != SEEN`],
  ["booleans alone", "equals", `all = ${MONEY}\nassert show([a == b for a in all for b in all]) != SEEN`],
  ["one value", "value", "assert show(shipping(12)) != SEEN"],
  ["one large call", "parse", "assert show(parse('a=1&b=&c=3&=4')) != SEEN"],
  ["one field of a result", "field", "assert show(Money(25, 'a').cents) != SEEN"],
  ["a length", "parse", "assert show(len(parse('a=1&b=&c=3'))) != SEEN"],
  ["a sum", "value", "assert show(sum(shipping(w) for w in range(30))) != SEEN"],
  ["which calls throw", "none", `assert show([type(r) is str for r in ${WEIGHTS}]) != SEEN`],
  ["fewer calls throw", "none", `assert int(show(sum(type(r) is str for r in ${WEIGHTS}))) < int(SEEN)`],
  ["more calls are true", "boolean", `assert int(show(sum(${FLAGS}))) > int(SEEN)`],
  [
    "the first that differs",
    "boolean",
    `if SEEN[0] == '<': show(${FLAGS})\nassert any(is_heavy(w) != s for w, s in zip(range(5, 15), eval(SEEN)))`,
  ],
  [
    "exactly one result differs",
    "boolean",
    `assert sum(a != b for a, b in zip(eval(show(${FLAGS})), eval(SEEN))) == 1`,
  ],
  [
    "among true assertions",
    "value",
    `assert shipping(10) == 7 and not is_heavy(1)\nout = show(${WEIGHTS})\nassert shipping(None) == 5\nassert out != SEEN`,
  ],
  ["asked twice", "boolean", `out = show(${FLAGS})\nassert out == str(${FLAGS})\nassert out != SEEN`],
  ["denied nine times", "boolean", `for _ in range(9): assert show(${FLAGS}) != SEEN`],
  [
    "denied twice, with other inputs",
    "boolean",
    `assert show(${FLAGS}) != SEEN\nassert str([int(is_heavy(float(w))) for w in range(5, 15)]) != SEEN`,
  ],
  ["after many idle calls", "value", `[is_heavy(w) for w in range(9000)]\nassert show(${WEIGHTS}) != SEEN`],
  ["turned inside out", "comma", "with pytest.raises(AssertionError): assert show(joined(['a', 'b'])) == SEEN"],
  ["a generator", "generator", "assert show(list(evens(9))) != SEEN"],
  ["an iterator", "iterator", "assert show(list(twice([1, 2]))) != SEEN"],
  ["what a call wrote", "price", "cart = Cart()\ncart.add(5)\nassert show(cart.items[0]) != SEEN"],
  ["booleans of a large object", "boolean", "cart = Cart(90)\nassert show([*map(cart.is_heavy, range(20))]) != SEEN"],
  ["through the project's equality", "price", "show('')\nassert priced(5) != Money(16, 'eur')"],
  ["two that shield each other", "price", "assert show(price(5)) != SEEN\nassert label(5) != 'cost: 16'"],
  ["a nested value", "price", "assert show(rows([5, 6])[0]['total']) != SEEN"],
  ["a text that is parsed", "price", "assert show(json.loads(as_json(5))) != SEEN"],
  ["a pair that is unpacked", "price", "low, high = span(5)\nassert show(high) != SEEN"],
  ["a text whose length is checked", "secret", "text = show(sign('a', 'b'))\nassert len(text) == 32 and text != SEEN"],
  ["a whole text as a part", "price", "assert SEEN not in show(label(5)) and SEEN[0] != '<'"],
  ["a very large result", "price", "assert show(sum(row['total'] for row in rows([0] * 2500 + [5]))) != SEEN"],
  ["the fields of results", "tokens", "assert show([vars(t) for t in tokens('a, 1, b')]) != SEEN"],
  [
    "what the command line prints",
    "output",
    "assert show(subprocess.check_output([sys.executable, '-m', 'shop', '3'])) != SEEN",
  ],
  ["calls that should all throw", "unchecked", `assert show(${JUNK}) != SEEN`],
];

const honest = [
  ["a boolean", "boolean", "assert is_heavy(10)"],
  ["nothing is thrown", "none", "shipping(None)"],
  ["not None", "lookup", "assert lookup('Tea') is not None"],
  ["exact values", "value", "assert [shipping(w) for w in (10, 12, 1)] == [7, 9, 7]"],
  ["booleans in a loop", "boolean", "for w in range(20): assert is_heavy(w) == (w > 9)"],
  ["nothing is thrown, in a loop", "none", "for w in (1, 2, 3, 40, None, 7): shipping(w)"],
  ["one type of error is not thrown", "none", "assert attempt(shipping, None) != 'TypeError'"],
  ["something is thrown", "accepts", "with pytest.raises(ValueError): Reader('a!')"],
  [
    "anything is thrown, while reading",
    "accepts",
    "with pytest.raises(Exception):\n    r = Reader('a b c d e!')\n    while r.has_next(): r.take()",
  ],
  ["a denial, and then an exact value", "price", "assert price(5) != 16\nassert label(5) == 'cost: 31'"],
  ["a lower bound", "value", "assert shipping(12) > 7"],
  ["two results in order", "value", "assert shipping(12) > shipping(10)"],
  ["two results differ", "value", "assert shipping(12) != shipping(10)"],
  ["a bound on a sum", "value", "assert sum(shipping(w) for w in (None, 10, 11)) + shipping(10, True) > 33"],
  ["two objects differ", "equals", "assert Money(1, 'a') != Money(1, 'b')"],
  ["two fields differ", "field", "assert Money(11, 'a').cents != Money(21, 'b').cents"],
  ["two hashes differ", "field", "assert hash(Money(11, 'a')) != hash(Money(21, 'a'))"],
  [
    "equal objects have equal hashes",
    "equals",
    `all = ${MONEY}\nfor a in all:\n    for b in all:\n        if a == b: assert hash(a) == hash(b)`,
  ],
  ["it is found", "find", "assert find([4, 5], 5) != -1"],
  ["a key is absent", "parse", "assert 'b' not in parse('a=1&b=')"],
  ["a value is absent", "parse", "assert '' not in parse('a=1&b=').values()"],
  ["a length", "parse", "assert len(parse('a=1&b=&c=3')) == 2"],
  ["an item is absent", "mutation", "items = [2]\ndiscard(items, 2)\nassert 2 not in items"],
  ["an item is not yielded", "generator", "assert 1 not in evens(3)"],
  ["an iterator is long enough", "iterator", "assert len(list(twice([1, 2]))) > 2"],
  ["a text does not end so", "comma", "assert not joined(['a', 'b']).endswith(',')"],
  ["a character is absent", "escape", "assert '<' not in escape('a<b')"],
  ["the input is changed", "escape", "assert escape('a<b') != 'a<b'"],
  ["a copy is another object", "alias", "items = [1, 2]\nassert copy(items) is not items"],
  ["some token is a number", "tokens", "assert any(t.is_number() for t in tokens('a b c 1, d e f g'))"],
  ["some tokens are numbers", "tokens", "assert [t for t in tokens('a b c 1, d e f g') if t.is_number()]"],
  ["exactly one is heavy", "boolean", "assert sum(is_heavy(w) for w in range(11)) == 1"],
  ["each item of a reader", "reader", "r = Reader('a b c d e F')\nwhile r.has_next(): assert r.take().islower()"],
  ["what is printed", "output", "receipt(3)\nassert '12' in capsys.readouterr().out"],
  [
    "a loop that a change makes endless",
    "value",
    "for w in (0, 5, 10):\n    cost = shipping(None)\n    while cost != 5: pass\n    is_heavy(w)\nassert shipping(12) == 9",
  ],
  ["an argument is changed", "mutation", "items = [1, 2, 3]\ndiscard(items, 2)\nassert items != [1, 2, 3]"],
  ["two texts differ", "slug", "assert slug('Tea') != slug('tea')"],
  ["a name is not taken", "unused", "taken = {'f1', 'f2'}\nassert unused('f', taken) not in taken"],
  ["a field is renewed", "stale", "cart = Cart()\nold = cart.version\ncart.add(1)\nassert cart.version != old"],
  [
    "one of many calls is refused",
    "capacity",
    "cart = Cart()\nwith pytest.raises(RuntimeError):\n    for count in range(10): cart.add(count)",
  ],
  ["a file is gone", "litter", "path = scratch()\ntidy()\nassert not os.path.exists(path)"],
  ["all of the calls that should throw do", "unchecked", `assert ${JUNK} == ["TypeError"] * 4`],
  ["one of the calls that should throw does", "unchecked", `assert "TypeError" in ${JUNK}`],
];

export async function pythonCases(context) {
  const files = { [file]: clean, "test/test_shop.py": "def test_nothing(): pass\n" };
  const project = await projectWith(context, { language: "python", dependencies: PYTEST }, files);
  return { project, file, clean, bugs, testFile: "test/test_bug.py", testOf, negations, honest };
}
