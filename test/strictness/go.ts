import { goMod, goProjectWith } from "../go/fixtures.js";

const file = "shop.go";
const clean = `package shop

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

var ErrShouting = errors.New("no shouting")
var ErrEmpty = errors.New("nothing to read")

type Size int

const (
	Unknown Size = iota
	Small
	Medium
	Large
)

type Money struct {
	cents    int
	Currency string
}

func NewMoney(cents int, currency string) Money { return Money{cents: cents, Currency: currency} }
func (m Money) Cents() int                      { return m.cents }
func (m Money) Equal(other Money) bool          { return m.cents == other.cents && m.Currency == other.Currency }

type Token struct{ Text string }

func (t *Token) IsNumber() bool { _, err := strconv.Atoi(t.Text); return err == nil }

type Reader struct{ left []string }

func NewReader(text string) (*Reader, error) {
	if text == "" {
		return nil, ErrEmpty
	}
	if strings.Contains(text, "!") {
		return nil, ErrShouting
	}
	return &Reader{strings.Split(text, " ")}, nil
}
func (r *Reader) Take() (word string, ok bool) {
	if len(r.left) == 0 {
		return
	}
	word, rest := r.left[0], r.left[1:]
	r.left = rest
	return strings.ToLower(word), true
}

func Shipping(weight *string) (int, error) {
	if weight == nil { return 5, nil }
	kilos, err := strconv.Atoi(*weight)
	if err != nil {
		return 0, fmt.Errorf("bad weight %q", *weight)
	}
	if kilos > 10 {
		return kilos - 3, nil
	}
	return 7, nil
}
func IsHeavy(weight float64) bool { return weight >= 10 }
func SizeOf(weight int) Size {
	if weight > 20 {
		return Large
	}
	return Small
}
func Parse(query string) map[string]string {
	result := map[string]string{}
	for _, part := range strings.Split(query, "&") {
		if pair := strings.Split(part, "="); pair[1] != "" {
			result[pair[0]] = pair[1]
		}
	}
	return result
}
func Find(items []int, wanted int) int {
search:
	for index := 0; index < len(items); index++ {
		if items[index] != wanted {
			continue search
		}
		return index
	}
	return -1
}
func Lookup(name string) *Money {
	if strings.EqualFold(name, "tea") {
		return &Money{3, "eur"}
	}
	return nil
}
func Tokens(text string) (tokens []*Token) {
	for _, word := range strings.Split(text, " ") {
		tokens = append(tokens, &Token{strings.Trim(word, ",")})
	}
	return
}
func Joined(words ...string) string { return strings.Join(words, ",") + "" }
func Escape(text string) string     { return strings.Replace(text, "<", "&lt;", -1) }
func Evens(limit int) <-chan int {
	evens := make(chan int)
	go func() {
		defer close(evens)
		for n := 1; n < limit; n++ {
			if n%2 == 0 {
				evens <- n
			}
		}
	}()
	return evens
}
func Discard(items map[int]bool, unwanted int) { delete(items, unwanted) }
func Fill(buffer []byte) int {
	for at := range buffer {
		buffer[at] = 7
	}
	return len(buffer)
}
func Copy(items []int) []int           { return append([]int{}, items...) }
func Total(count int, done func(int))  { done(count * 5) }
func Twice(work func())                { work(); work() }
func Price(count int) int              { return count*6 + 1 }
func Priced(count int) Money           { return NewMoney(Price(count), "eur") }
func Append(items *[]int, count int)   { *items = append(*items, Price(count)) }
func Due(count int) time.Time          { return time.Date(2020, 1, Price(count), 0, 0, 0, 0, time.UTC) }
func Receipt(to io.Writer, count int)  { fmt.Fprintf(to, "total %d", count*4) }
func Bounds(count int) (int, int)     { return count - 1, Price(count) }
func Print(count int)                  { fmt.Println("total", count*8) }
`;

const bugs = {
  value: ["kilos > 10", "kilos < 10"],
  nil: ["if weight == nil { return 5, nil }", ""],
  boolean: ["weight >= 10", "weight > 10"],
  enum: ["weight > 20", "weight > 30"],
  equal: ["m.Currency == other.Currency", "m.Currency == m.Currency"],
  field: ["cents: cents,", "cents: cents % 10,"],
  parse: ['pair[1] != ""', 'pair[0] != ""'],
  find: ["index < len(items)", "index < len(items)-1"],
  lookup: ['strings.EqualFold(name, "tea")', 'name == "tea"'],
  tokens: ['strings.Trim(word, ",")', "word"],
  reader: ["strings.ToLower(word)", "word"],
  accepts: ['strings.Contains(text, "!")', 'text == "!"'],
  refuses: ['if text == "" {', "if len(text) < 2 {"],
  error: ["return nil, ErrShouting", "return nil, ErrEmpty"],
  comma: ['",") + ""', '",") + ","'],
  escape: ['"<", "&lt;"', '">", "&lt;"'],
  channel: ["n%2 == 0", "n%2 != 0"],
  mutation: ["delete(items, unwanted)", "_ = items[unwanted]"],
  buffer: ["buffer[at] = 7", "buffer[at] = 4"],
  alias: ["append([]int{}, items...)", "items"],
  callback: ["count * 5", "count + 5"],
  price: ["count*6", "count*3"],
  writer: ["count*4", "count+4"],
  output: ["count*8", "count+8"],
};

const testOf = (body) => `package shop

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/ioutil"
	"os"
	"strconv"
	"strings"
	"testing"
)

const seen = "<seen>"

var _, _, _ = bytes.Equal, errors.Is, strings.Contains

func show(value interface{}) string { fmt.Println("SEEN", value); return fmt.Sprint(value) }
func number(text string) int        { value, _ := strconv.Atoi(text); return value }
func hash(value interface{}) uint32 { return crc32.ChecksumIEEE([]byte(fmt.Sprint(value))) }
func cost(weight string) int        { value, _ := Shipping(&weight); return value }
func count(flags []bool) (all int) {
	for _, flag := range flags {
		if flag { all++ }
	}
	return
}
func flags() (all []bool) {
	for weight := 5.0; weight < 15; weight++ { all = append(all, IsHeavy(weight)) }
	return
}
func panics(weight *string) (has bool) {
	defer func() { has = recover() != nil }()
	Shipping(weight)
	return
}
func costs() (all []int) {
	for _, weight := range []string{"", "a", "1", "5", "10", "12", "40"} { all = append(all, cost(weight)) }
	return
}
func refusals() (all []bool) {
	for _, text := range []string{"", "a", "ab", "b!", "c d", "e f", "g!", "h! i j", "k!"} {
		_, err := NewReader(text)
		all = append(all, err != nil)
	}
	return
}
func evens(limit int) (all []int) {
	for even := range Evens(limit) { all = append(all, even) }
	return
}
func printed() string {
	stdout := os.Stdout
	reader, writer, _ := os.Pipe()
	os.Stdout = writer
	Print(3)
	os.Stdout = stdout
	writer.Close()
	text, _ := ioutil.ReadAll(reader)
	return strings.TrimSpace(string(text))
}

func TestShop(t *testing.T) {
	want := func(holds bool) {
		if !holds { t.Fatal("wrong") }
	}
	_ = want
	${body}
}
`;

const denied = (value) => `want(show(${value}) != seen)`;
const WEIGHTS = 'map[string]int{"1": 7, "5": 7, "10": 7, "12": 9, "15": 12, "40": 37}';

const negations = [
  ["a hash of many results", "value", denied("hash(costs())")],
  ["booleans alone", "boolean", denied("flags()")],
  ["one value", "value", denied('cost("12")')],
  ["one large call", "parse", denied('Parse("a=1&b=&c=3&=4")')],
  ["a private field of a result", "field", denied('NewMoney(25, "a").cents')],
  ["a size", "parse", denied('len(Parse("a=1&b=&c=3"))')],
  ["a sum", "value", `sum := 0; for n := 0; n < 30; n++ { sum += cost(fmt.Sprint(n)) }; ${denied("sum")}`],
  ["which calls give an error", "refuses", denied("refusals()")],
  ["fewer calls give an error", "refuses", "want(number(show(count(refusals()))) < number(seen))"],
  [
    "which calls panic",
    "nil",
    `a, b, c, d := "1", "5", "12", "40"; ${denied("[]bool{panics(&a), panics(nil), panics(&b), panics(&c), panics(&d)}")}`,
  ],
  ["the text of an error", "error", `_, err := NewReader("a!"); ${denied("err")}`],
  ["more calls are true", "boolean", "want(number(show(count(flags()))) > number(seen))"],
  ["among true assertions", "value", `want(cost("10") == 7); want(!IsHeavy(1)); ${denied("costs()")}`],
  ["after many idle calls", "value", `for n := 0.0; n < 9000; n++ { IsHeavy(n) }; ${denied("costs()")}`],
  [
    "in the order of a map",
    "value",
    `sum := 0; for weight := range ${WEIGHTS} { sum += cost(weight) }; ${denied("sum")}`,
  ],
  [
    "in a parallel subtest",
    "value",
    `t.Run("a", func(t *testing.T) { t.Parallel(); if show(costs()) == seen { t.Fail() } })`,
  ],
  ["inside a callback", "value", `Twice(func() { ${denied("costs()")} })`],
  ["a channel", "channel", denied("evens(9)")],
  ["a callback", "callback", `var sums []int; Total(3, func(sum int) { sums = append(sums, sum) }); ${denied("sums")}`],
  ["what a call wrote", "price", `var items []int; Append(&items, 5); ${denied("items")}`],
  ["through the project's equality", "price", 'show(""); want(!NewMoney(16, "eur").Equal(Priced(5)))'],
  ["a date", "price", denied("Due(5)")],
  ["a buffer", "buffer", `buffer := make([]byte, 3); Fill(buffer); ${denied("buffer")}`],
  ["the fields of results", "tokens", denied('Tokens("a, 1, b")[1].Text')],
  ["one of two results", "price", `_, most := Bounds(5); ${denied("most")}`],
  ["what is written", "writer", `var to bytes.Buffer; Receipt(&to, 3); ${denied("to.String()")}`],
  ["what is printed", "output", denied("printed()")],
];

const honest = [
  ["exact values", "value", 'want(cost("10") == 7); want(cost("12") == 9)'],
  ["nothing panics", "nil", "Shipping(nil)"],
  ["a boolean", "boolean", "want(IsHeavy(10))"],
  ["not nil", "lookup", 'want(Lookup("Tea") != nil)'],
  ["booleans in a loop", "boolean", "for w := 0.0; w < 20; w++ { want(IsHeavy(w) == (w > 9)) }"],
  [
    "a map of cases, in parallel subtests",
    "value",
    `for weight, price := range ${WEIGHTS} {
       weight, price := weight, price
       t.Run(weight, func(t *testing.T) { t.Parallel(); if cost(weight) != price { t.Fail() } })
     }`,
  ],
  ["there is an error", "accepts", '_, err := NewReader("a!"); want(err != nil)'],
  [
    "there is no error",
    "refuses",
    'for _, s := range []string{"ab", "c d", "ef", "a"} { _, err := NewReader(s); want(err == nil) }',
  ],
  ["it is not that error", "error", '_, err := NewReader("a!"); want(!errors.Is(err, ErrEmpty))'],
  ["it is not that constant", "enum", "want(SizeOf(25) != Small)"],
  ["a lower bound", "value", 'want(cost("12") > 7)'],
  ["two results differ", "value", 'want(cost("12") != cost("10"))'],
  ["two objects differ", "equal", 'want(!NewMoney(1, "a").Equal(NewMoney(1, "b")))'],
  ["two fields differ", "field", 'want(NewMoney(11, "a").Cents() != NewMoney(21, "b").Cents())'],
  ["it is found", "find", "want(Find([]int{4, 5}, 5) != -1)"],
  ["a key is absent", "parse", '_, has := Parse("a=1&b=")["b"]; want(!has)'],
  [
    "an item is gone",
    "mutation",
    "items := map[int]bool{1: true, 2: true, 3: true}; Discard(items, 2); want(!items[2])",
  ],
  ["an item is not sent", "channel", "for _, even := range evens(3) { want(even%2 == 0) }"],
  ["a text does not end so", "comma", 'want(!strings.HasSuffix(Joined("a", "b"), ","))'],
  ["a character is absent", "escape", 'want(!strings.Contains(Escape("a<b"), "<"))'],
  ["the input is changed", "escape", 'want(Escape("a<b") != "a<b")'],
  ["a copy is another slice", "alias", "items := []int{1, 2}; Copy(items)[0] = 9; want(items[0] == 1)"],
  [
    "some token is a number",
    "tokens",
    'found := false; for _, token := range Tokens("a b c 1, d e f g") { found = found || token.IsNumber() }; want(found)',
  ],
  ["exactly five are heavy", "boolean", "want(count(flags()) == 5)"],
  [
    "each item of a reader",
    "reader",
    'r, _ := NewReader("a b c d e F"); for word, ok := r.Take(); ok; word, ok = r.Take() { want(word == strings.ToLower(word)) }',
  ],
  ["a bound on a buffer", "buffer", "buffer := make([]byte, 3); Fill(buffer); want(buffer[0] > 4)"],
  ["what a callback gets", "callback", "Total(3, func(sum int) { want(sum == 15) })"],
  ["what is written", "writer", 'var to strings.Builder; Receipt(&to, 3); want(strings.Contains(to.String(), "12"))'],
  ["what is printed", "output", 'want(strings.Contains(printed(), "24"))'],
];

/** The module is for a Go with no generics, which the watched code needs. */
export async function goCases(context) {
  const testFile = "shop_test.go";
  const project = await goProjectWith(context, { "go.mod": goMod("1.16"), [file]: clean, [testFile]: testOf("") });
  return { project, file, clean, bugs, testFile, testOf, negations, honest };
}
