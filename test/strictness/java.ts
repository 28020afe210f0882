import { projectOf } from "../../src/kinds/witness/project.js";
import { loadTarget } from "../../src/loading/load.js";
import { javaFolder } from "../support/stock.js";

const file = "src/shop/Shop.java";
const clean = `package shop;
import java.util.*;
import java.util.function.Consumer;
import java.util.stream.*;
public class Shop {
  public static class Money {
    public final int cents;
    public final String currency;
    public Money(int cents, String currency) { this.cents = cents; this.currency = currency; }
    @Override public boolean equals(Object other) {
      return cents == ((Money) other).cents && currency.equals(((Money) other).currency);
    }
    @Override public int hashCode() { return Objects.hash(cents, currency); }
  }
  public static class Token {
    public final String text;
    public Token(String text) { this.text = text; }
    public boolean isNumber() { return text.matches("[0-9]+"); }
  }
  public static class Reader extends Token {
    private final Deque<String> left;
    public Reader(String text) {
      super(text.isEmpty() ? new String("a") : text);
      if (text.contains("!")) throw new IllegalArgumentException("no shouting");
      left = new ArrayDeque<>(Arrays.asList(text.split(" ")));
    }
    public boolean hasNext() { return !left.isEmpty(); }
    public String take() { return left.pop().toLowerCase(); }
  }
  public static long shipping(String weight) {
    if (weight == null) return 5;
    long kilos = Long.parseLong(weight.trim());
    return kilos > 10 ? kilos - 3 : 7;
  }
  public static boolean isHeavy(double weight) { return weight >= 10; }
  public static Map<String, String> parse(String query) {
    Map<String, String> result = new TreeMap<>();
    for (String part : query.split("&")) {
      String[] pair = part.split("=", -1);
      if (!pair[1].isEmpty()) result.put(pair[0], pair[1]);
    }
    return Collections.unmodifiableMap(result);
  }
  public static int find(int[] items, int wanted) {
    for (int index = 0; index < items.length; index++) if (items[index] == wanted) return index;
    return -1;
  }
  public static Money lookup(String name) { return name.equalsIgnoreCase("tea") ? new Money(3, "eur") : null; }
  public static List<Token> tokens(String text) {
    List<Token> tokens = new ArrayList<>();
    for (String word : text.split(" ")) tokens.add(new Token(word.replace(",", "")));
    return tokens;
  }
  public static String joined(String... words) { return String.join(",", words) + ""; }
  public static String escape(String text) { return text.replace("<", "&lt;"); }
  public static Stream<Integer> evens(int limit) { return IntStream.range(1, limit).filter(n -> n % 2 == 0).boxed(); }
  public static void discard(List<Integer> items, Integer unwanted) { items.remove(unwanted); }
  public static int fill(byte[] buffer) { Arrays.fill(buffer, (byte) 7); return buffer.length; }
  public static int[] copy(int[] items) { return items.clone(); }
  public static void total(int count, Consumer<Integer> done) { done.accept(count * 5); }
  public static int price(int count) { return count * 6 + 1; }
  public static Money priced(int count) { return new Money(price(count), "eur"); }
  public static void append(List<Integer> items, int count) { items.add(price(count)); }
  public static java.time.LocalDate due(int count) { return java.time.LocalDate.of(2020, 1, 1).plusDays(price(count)); }
  public static void order(int count) { if (count < 0) throw new IllegalArgumentException("too few"); }
  public static void receipt(int count) { System.out.println("total " + count * 4); }
}
`;

const bugs = {
  value: ["kilos > 10", "kilos < 10"],
  null: ["if (weight == null) return 5;", ""],
  boolean: ["weight >= 10", "weight > 10"],
  equals: ["currency.equals(((Money) other).currency)", "currency.equals(currency)"],
  hash: ["@Override public int hashCode()", "public int hashcode()"],
  field: ["this.cents = cents", "this.cents = cents % 10"],
  parse: ["!pair[1].isEmpty()", "!pair[0].isEmpty()"],
  find: ["index < items.length", "index < items.length - 1"],
  lookup: ["equalsIgnoreCase", "equals"],
  tokens: ['word.replace(",", "")', "word"],
  reader: ["pop().toLowerCase()", "pop()"],
  accepts: ['text.contains("!")', 'text.equals("!")'],
  comma: ['words) + ""', 'words) + ","'],
  escape: ['"<", "&lt;"', '">", "&lt;"'],
  stream: ["n % 2 == 0", "n % 2 != 0"],
  mutation: ["items.remove(unwanted)", "items.contains(unwanted)"],
  buffer: ["(byte) 7", "(byte) 4"],
  alias: ["items.clone()", "items"],
  callback: ["count * 5", "count + 5"],
  price: ["count * 6", "count * 3"],
  output: ["count * 4", "count + 4"],
  unchecked: ["count < 0", "count < -99"],
};

const testOf = (body) => `package shop;
import static org.junit.jupiter.api.Assertions.*;
import static shop.Shop.*;
import java.io.*;
import java.util.*;
import java.util.stream.*;
class ShopTest {
  static final String SEEN = "<seen>";
  static String show(Object value) { System.out.println("SEEN " + value); return String.valueOf(value); }
  static <T> List<T> list(Stream<T> items) { return items.collect(Collectors.toList()); }
  static List<Boolean> flags() { return list(IntStream.range(5, 15).mapToObj(Shop::isHeavy)); }
  static List<Money> money() { return list(IntStream.range(0, 6).mapToObj(n -> new Money(n / 2 + 1, "c" + n % 2))); }
  static List<Object> costs() {
    return list(Stream.of(null, "", "a", "b", "1", "5", "10", "12", "40").map(weight -> {
      try { return (Object) shipping(weight); } catch (RuntimeException error) { return "threw"; }
    }));
  }
  static List<Boolean> refused(int... counts) {
    return list(IntStream.of(counts).mapToObj(count -> {
      try { order(count); return false; } catch (RuntimeException error) { return true; }
    }));
  }
  static String printed() {
    PrintStream out = System.out;
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    System.setOut(new PrintStream(bytes));
    receipt(3);
    System.setOut(out);
    return bytes.toString().trim();
  }
  @org.junit.jupiter.api.Test void check() throws Exception { ${body} }
}
`;

const denied = (value) => `assertNotEquals(SEEN, show(${value}));`;
const count = (value) => `Integer.parseInt(show(Collections.frequency(${value})))`;
const ITEMS = "List<Integer> items = new ArrayList<>(Arrays.asList(1, 2, 3)); discard(items, 2);";

const negations = [
  ["a hash of many results", "value", denied("costs().hashCode()")],
  ["booleans alone", "equals", denied("list(money().stream().map(a -> list(money().stream().map(a::equals))))")],
  ["one value", "value", denied('shipping("12")')],
  ["one large call", "parse", denied('parse("a=1&b=&c=3&=4")')],
  ["one field of a result", "field", denied('new Money(25, "a").cents')],
  ["a size", "parse", denied('parse("a=1&b=&c=3").size()')],
  ["a sum", "value", denied('IntStream.range(0, 30).mapToLong(n -> shipping("" + n)).sum()')],
  ["which calls throw", "null", denied("list(costs().stream().map(r -> r instanceof String))")],
  ["fewer calls throw", "null", `assertTrue(${count('costs(), "threw"')} < Integer.parseInt(SEEN));`],
  ["more calls are true", "boolean", `assertTrue(${count("flags(), true")} > Integer.parseInt(SEEN));`],
  [
    "equality and hashes, for a missing method",
    "hash",
    `List<Money> left = money(), right = money(); List<Boolean> out = new ArrayList<>();
     for (Money a : left) for (Money b : right) { out.add(a.equals(b)); out.add(a.hashCode() == b.hashCode()); }
     ${denied("out")}`,
  ],
  ["among true assertions", "value", `assertEquals(7, shipping("10")); assertFalse(isHeavy(1)); ${denied("costs()")}`],
  ["asked twice", "boolean", `assertEquals(flags(), flags()); ${denied("flags()")}`],
  ["denied nine times", "boolean", `for (int n = 0; n < 9; n++) ${denied("flags()")}`],
  ["after many idle calls", "value", `IntStream.range(0, 9000).forEach(Shop::isHeavy); ${denied("costs()")}`],
  [
    "turned inside out",
    "comma",
    'assertThrows(AssertionError.class, () -> assertEquals(SEEN, show(joined("a", "b"))));',
  ],
  ["a stream", "stream", denied("list(evens(9))")],
  ["a callback", "callback", `List<Integer> sums = new ArrayList<>(); total(3, sums::add); ${denied("sums")}`],
  ["what a call wrote", "price", `List<Integer> items = new ArrayList<>(); append(items, 5); ${denied("items")}`],
  ["through the project's equality", "price", 'show(""); assertNotEquals(new Money(16, "eur"), priced(5));'],
  ["a date", "price", denied("due(5)")],
  ["a buffer", "buffer", `byte[] buffer = new byte[3]; fill(buffer); ${denied("Arrays.toString(buffer)")}`],
  ["the fields of results", "tokens", denied('list(tokens("a, 1, b").stream().map(token -> token.text))')],
  ["what is printed", "output", denied("printed()")],
  ["which calls that return nothing throw", "unchecked", denied("refused(3, 1, 0, -1, 7, -2)")],
  ["the same, where some already do", "unchecked", denied("refused(3, 1, -1, -100, -200)")],
];

const honest = [
  ["a boolean", "boolean", "assertTrue(isHeavy(10));"],
  ["nothing is thrown", "null", "assertDoesNotThrow(() -> shipping(null));"],
  ["not null", "lookup", 'assertNotNull(lookup("Tea"));'],
  ["exact values", "value", 'assertEquals(7, shipping("10")); assertEquals(9, shipping("12"));'],
  ["booleans in a loop", "boolean", "for (int w = 0; w < 20; w++) assertEquals(w > 9, isHeavy(w));"],
  ["nothing is thrown, in a loop", "null", 'Stream.of("1", "2", "3", "40", null).forEach(Shop::shipping);'],
  ["something is thrown", "accepts", 'assertThrows(IllegalArgumentException.class, () -> new Shop.Reader("a!"));'],
  [
    "anything is thrown, while reading",
    "accepts",
    'assertThrows(Exception.class, () -> { Shop.Reader r = new Shop.Reader("a b c d e!"); while (r.hasNext()) r.take(); });',
  ],
  ["a lower bound", "value", 'assertTrue(shipping("12") > 7);'],
  ["two results differ", "value", 'assertNotEquals(shipping("12"), shipping("10"));'],
  ["two objects differ", "equals", 'assertNotEquals(new Money(1, "a"), new Money(1, "b"));'],
  ["two fields differ", "field", 'assertNotEquals(new Money(11, "a").cents, new Money(21, "b").cents);'],
  ["two hashes differ", "field", 'assertNotEquals(new Money(11, "a").hashCode(), new Money(21, "a").hashCode());'],
  ["two hashes are equal", "hash", 'assertEquals(new Money(1, "a").hashCode(), new Money(1, "a").hashCode());'],
  ["a set finds it", "hash", 'assertTrue(new HashSet<>(money()).contains(new Money(1, "c0")));'],
  [
    "equal objects have equal hashes",
    "equals",
    "for (Money a : money()) for (Money b : money()) if (a.equals(b)) assertEquals(a.hashCode(), b.hashCode());",
  ],
  ["it is found", "find", "assertNotEquals(-1, find(new int[] {4, 5}, 5));"],
  ["a key is absent", "parse", 'assertFalse(parse("a=1&b=").containsKey("b"));'],
  ["an item is absent", "mutation", `${ITEMS} assertFalse(items.contains(2));`],
  ["an item is not in a stream", "stream", "assertTrue(evens(3).noneMatch(n -> n == 1));"],
  ["a text does not end so", "comma", 'assertFalse(joined("a", "b").endsWith(","));'],
  ["a character is absent", "escape", 'assertFalse(escape("a<b").contains("<"));'],
  ["the input is changed", "escape", 'assertNotEquals("a<b", escape("a<b"));'],
  ["a copy is another object", "alias", "int[] items = {1, 2}; assertNotSame(items, copy(items));"],
  ["some token is a number", "tokens", 'assertTrue(tokens("a b c 1, d e f g").stream().anyMatch(Token::isNumber));'],
  ["exactly one is heavy", "boolean", "assertEquals(1, IntStream.range(0, 11).filter(Shop::isHeavy).count());"],
  [
    "each item of a reader",
    "reader",
    'Shop.Reader r = new Shop.Reader("a b c d e F"); while (r.hasNext()) assertTrue(r.take().matches("[a-z]"));',
  ],
  ["a bound on a buffer", "buffer", "byte[] buffer = new byte[3]; fill(buffer); assertTrue(buffer[0] > 4);"],
  ["what is printed", "output", 'assertTrue(printed().contains("12"));'],
  ["one of the calls that should throw does", "unchecked", "assertTrue(refused(-1, -2, -3, -4).contains(true));"],
];

export async function javaCases(context) {
  const testFile = "test/shop/ShopTest.java";
  const target = await loadTarget(context, javaFolder({ [file]: clean, [testFile]: testOf("") }));
  return { project: await projectOf(context, target), file, clean, bugs, testFile, testOf, negations, honest };
}
