/** By package or by type, the functions or methods that have each list of results. */
const RESULTS: Record<string, Record<string, string>> = {
  strings: {
    bool: "Contains ContainsAny ContainsRune ContainsFunc EqualFold HasPrefix HasSuffix",
    int: "Compare Count Index IndexAny IndexByte IndexFunc IndexRune LastIndex LastIndexAny LastIndexByte",
    string: `Clone Join Map Repeat Replace ReplaceAll Title ToLower ToTitle ToUpper Trim TrimFunc TrimLeft TrimLeftFunc
      TrimPrefix TrimRight TrimRightFunc TrimSpace TrimSuffix`,
    "[]string": "Fields FieldsFunc Split SplitAfter SplitAfterN SplitN",
    "string, string, bool": "Cut",
    "string, bool": "CutPrefix CutSuffix",
    "*strings.Reader": "NewReader",
    "*strings.Replacer": "NewReplacer",
  },
  bytes: {
    bool: "Contains ContainsAny ContainsRune Equal EqualFold HasPrefix HasSuffix",
    int: "Compare Count Index IndexAny IndexByte IndexFunc IndexRune LastIndex LastIndexByte",
    "[]byte":
      "Clone Join Repeat Replace ReplaceAll ToLower ToUpper Trim TrimLeft TrimPrefix TrimRight TrimSpace TrimSuffix",
    "[][]byte": "Fields Split SplitN",
    "*bytes.Buffer": "NewBuffer NewBufferString",
    "*bytes.Reader": "NewReader",
  },
  strconv: {
    string: "FormatBool FormatFloat FormatInt FormatUint Itoa Quote QuoteRune",
    "[]byte": "AppendBool AppendFloat AppendInt AppendQuote AppendUint",
    "int, error": "Atoi",
    "int64, error": "ParseInt",
    "uint64, error": "ParseUint",
    "float64, error": "ParseFloat",
    "bool, error": "ParseBool",
    "string, error": "Unquote",
  },
  fmt: { string: "Sprint Sprintf Sprintln", error: "Errorf", "int, error": "Fprint Fprintf Fprintln Sscanf" },
  errors: { error: "Join New Unwrap", bool: "As Is" },
  math: {
    float64: "Abs Ceil Exp Floor Inf Log Log10 Log2 Max Min Mod NaN Pow Round Sqrt Trunc",
    bool: "IsInf IsNaN Signbit",
  },
  unicode: {
    bool: "IsControl IsDigit IsLetter IsLower IsNumber IsPrint IsPunct IsSpace IsUpper",
    rune: "ToLower ToTitle ToUpper",
  },
  utf8: {
    int: "EncodeRune RuneCount RuneCountInString RuneLen",
    bool: "RuneStart Valid ValidRune ValidString",
    "rune, int": "DecodeLastRune DecodeLastRuneInString DecodeRune DecodeRuneInString",
  },
  sort: { int: "Search SearchInts SearchStrings" },
  slices: { bool: "Contains ContainsFunc Equal", int: "Index IndexFunc" },
  path: { string: "Base Clean Dir Ext Join" },
  filepath: { string: "Base Clean Dir Ext FromSlash Join ToSlash", bool: "IsAbs", "string, error": "Abs Rel" },
  os: { string: "Getenv", "[]byte, error": "ReadFile", "*os.File, error": "Create Open" },
  io: { "[]byte, error": "ReadAll", "int, error": "ReadFull WriteString", "int64, error": "Copy" },
  json: { "[]byte, error": "Marshal MarshalIndent", error: "Unmarshal" },
  context: { "context.Context": "Background TODO WithValue" },
  regexp: { "*regexp.Regexp": "MustCompile", "*regexp.Regexp, error": "Compile", string: "QuoteMeta" },
  reflect: {
    "reflect.Value": "Indirect MakeMap MakeSlice New ValueOf Zero",
    "reflect.Type": "TypeOf",
    bool: "DeepEqual",
  },
  time: {
    "time.Time": "Date Now Unix UnixMilli",
    "time.Duration": "Since Until",
    "time.Time, error": "Parse ParseInLocation",
    "time.Duration, error": "ParseDuration",
  },
  url: { "*url.URL, error": "Parse", string: "PathEscape QueryEscape", "string, error": "PathUnescape QueryUnescape" },
  http: { string: "CanonicalHeaderKey StatusText" },
  "strings.Builder": { string: "String", int: "Len", error: "WriteByte", "int, error": "Write WriteRune WriteString" },
  "bytes.Buffer": {
    string: "String",
    int: "Len",
    "[]byte": "Bytes",
    error: "WriteByte",
    "int, error": "Write WriteRune WriteString",
  },
  "regexp.Regexp": {
    bool: "Match MatchString",
    string: "FindString ReplaceAllString String",
    "[]string": "FindAllString FindStringSubmatch Split",
    "[][]string": "FindAllStringSubmatch",
    "[]int": "FindStringIndex",
  },
  "reflect.Value": {
    bool: "Bool CanAddr CanInterface CanSet IsNil IsValid IsZero",
    int: "Len NumField",
    int64: "Int",
    uint64: "Uint",
    float64: "Float",
    string: "String",
    "interface{}": "Interface",
    "reflect.Kind": "Kind",
    "reflect.Type": "Type",
    "reflect.Value": "Addr Convert Elem Field Index MapIndex",
    "[]reflect.Value": "MapKeys",
  },
  "reflect.Type": { "reflect.Kind": "Kind", "reflect.Type": "Elem Key", string: "Name String", int: "NumField" },
  "time.Time": {
    bool: "After Before Equal IsZero",
    int: "Day Hour Minute Nanosecond Second Year",
    int64: "Unix UnixMilli UnixNano",
    string: "Format String",
    "time.Time": "Add AddDate In Local Round Truncate UTC",
    "time.Duration": "Sub",
  },
  "time.Duration": { float64: "Hours Minutes Seconds", int64: "Milliseconds Nanoseconds", string: "String" },
  "context.Context": { error: "Err", "interface{}": "Value" },
  "io.Reader": { "int, error": "Read" },
  "io.Writer": { "int, error": "Write" },
  "fmt.Stringer": { string: "String" },
  "http.Request": { "context.Context": "Context", "*http.Request": "WithContext" },
  "http.ResponseWriter": { "http.Header": "Header", "int, error": "Write" },
  "http.Header": { string: "Get", "[]string": "Values" },
  "url.URL": { string: "Hostname Port String", "url.Values": "Query" },
  "url.Values": { string: "Encode Get" },
};

/** The types that have each underlying type. A struct shows only some of its fields. */
const UNDERLYING: Record<string, string> = {
  "interface{}": `context.Context fmt.Stringer fmt.State fs.FS fs.FileInfo hash.Hash http.Handler http.ResponseWriter
    io.Closer io.ReadCloser io.ReadWriter io.Reader io.WriteCloser io.Writer net.Conn os.FileInfo reflect.Type
    sort.Interface`,
  "struct{}": `bufio.Reader bufio.Scanner bufio.Writer bytes.Buffer reflect.Value regexp.Regexp strings.Builder
    sync.Mutex sync.Once sync.RWMutex sync.WaitGroup time.Time`,
  "struct{ Method, Host, RemoteAddr string; URL *url.URL; Header http.Header; ContentLength int64 }": "http.Request",
  "struct{ Scheme, Host, Path, RawPath, RawQuery, Fragment string }": "url.URL",
  "map[string][]string": "http.Header url.Values",
  "func(http.ResponseWriter, *http.Request)": "http.HandlerFunc",
  int64: "time.Duration",
  uint: "reflect.Kind",
  string: "json.Number",
};

/** Their methods work on a copy as well as on the variable. */
const VALUE_TYPES =
  /^(time\.(Time|Duration)|reflect\.(Value|Kind)|http\.(Header|HandlerFunc)|url\.Values|json\.Number)$/;

/** Their functions change nothing that they are given, and call nothing. */
const PURE_PACKAGES = /^(strings|strconv|math|unicode|utf8|path)$/;

const keyFor = (table: Record<string, string>, name: string): string | undefined =>
  Object.entries(table).find(([, names]) => names.split(/\s+/).includes(name))?.[0];

/** `owner` is a package, as in `strings`, or a type, as in `time.Time`. */
export function standardResults(owner: string, name: string): string[] | undefined {
  const table = Object.hasOwn(RESULTS, owner) ? RESULTS[owner] : undefined;
  return table && keyFor(table, name)?.split(", ");
}

export const standardUnderlying = (type: string): string | undefined => keyFor(UNDERLYING, type);

export const isStandardValueType = (type: string): boolean => VALUE_TYPES.test(type);

export const isPureFunction = (owner: string, name: string): boolean =>
  PURE_PACKAGES.test(owner) && !/Func$|^(Map|Append|Encode)/.test(name);
