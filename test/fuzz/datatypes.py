"""Column types, and the values that each makes from an integer."""

import datetime
import hashlib
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Family:
    """Types that share a hashable equality.  In a template, {} is the operand."""

    name: str
    # Casts any member to one type without changing which values are equal.
    widen: str = "{}"
    # Prints equal values alike.
    canonical: str = "{}"
    # One-to-one and never failing, so they leave bounds on a join's size valid.
    key_expressions: tuple[str, ...] = ()
    # Turn an ordinary constant into one of another type that compares with it.
    foreign_constants: tuple[str, ...] = ()
    like_patterns: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class DataType:
    name: str
    family: Family
    # Equal texts must mean equal values, and different texts different values.
    render: Callable[[int], str]
    extremes: tuple[str, ...] = ()
    # Gives an equal value that is stored or printed differently.
    respell: Callable[[str], str] | None = None
    # Orders rendered values as the server does; needed for range partitions.
    sort_key: Callable[[str], tuple[int, str]] | None = None
    collation: str = ""
    setup: str = ""
    toastable: bool = False

    @property
    def declaration(self) -> str:
        return f"{self.name} COLLATE {self.collation}" if self.collation else self.name

    def literal(self, text: str | None) -> str:
        return f"{quote(text)}::{self.name}"


def quote(text: str | None) -> str:
    return "NULL" if text is None else "'" + text.replace("'", "''") + "'"


def wrap(number: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (number + half) % (2 * half) - half


def digest(number: int) -> str:
    return hashlib.sha256(str(number).encode()).hexdigest()[:32]


def word(number: int) -> str:
    """Lengths lie on both sides of 8 and 16 bytes, and often share a prefix."""
    return f"{WORD_PREFIXES[number % len(WORD_PREFIXES)]}{number}"


def quarters(number: int) -> str:
    return str(wrap(number, 22) / 4)


def moment(number: int, hours: int) -> datetime.datetime:
    start = datetime.datetime.fromisoformat("1999-12-20")
    return start + datetime.timedelta(hours=wrap(number, 19) * hours)


def time_of_day(number: int) -> str:
    minutes, seconds = divmod(number % 86400, 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"


def with_trailing_zeros(text: str) -> str:
    return text + "00" if "." in text else text


def days_as_hours(text: str) -> str:
    count, _, unit = text.partition(" ")
    return f"{int(count) * 24} hours" if unit == "days" else text


def by_number(text: str) -> tuple[int, str]:
    return int(text), ""


def by_bytes(text: str) -> tuple[int, str]:
    return 0, text


def integer(name: str, bits: int, setup: str = "") -> DataType:
    # Values that a truncation or a lost sign would make equal to another.
    edges = [0, -1, 65535, 65543, 2**32 - 1, 2**32 + 7]
    for power in (15, 31, 63):
        edges += [-(2**power), 1 - 2**power, 2**power - 1, 2**power]
    return DataType(
        name,
        INTEGER,
        lambda n: str(wrap(n, bits)),
        tuple(str(edge) for edge in edges if wrap(edge, bits) == edge),
        sort_key=by_number,
        setup=setup,
    )


def string(name: str, collation: str = "", setup: str = "") -> DataType:
    return DataType(
        name,
        TEXT,
        word,
        SHORT_STRINGS + LONG_STRINGS,
        sort_key=by_bytes,
        collation=collation,
        setup=setup,
        toastable=True,
    )


WORD_PREFIXES = ("k", "", "k", "key_é", "shared_prefix_", "k", "w" * 37)
SHORT_STRINGS = ("", " ", "k0 ", "K0", "NULL", "it's", "n" * 63, "café", "cafe\u0301")
INCOMPRESSIBLE = "".join(digest(n) for n in range(90))
# Around the limit of a one-byte header, then compressed, then out of line.
LONG_STRINGS = (
    "q" * 126,
    "q" * 127,
    "ab" * 1500 + "x",
    "ab" * 1500 + "y",
    INCOMPRESSIBLE + "x",
    INCOMPRESSIBLE + "y",
)
FLOAT_EXTREMES = ("0.0", "-0", "NaN", "-NaN", "Infinity", "-Infinity", "0.1", "1e-45")
NUMERIC_EXTREMES = ("NaN", "0.0", "0.01", "-0.01", "9999999999.99", "-9999999999.99")
# Where a scaled integer outgrows 64 and 128 bits.
WORD_LIMITS = ("92233720368547758.07", "92233720368547758.08", str(2**127 - 1))
INFINITIES = ("infinity", "-infinity")
PATTERNS = ("k%", "%1", "%_2%", "shared%")
ENUM_LABELS = ", ".join(f"'e{n}'" for n in range(1, 60))

INTEGER = Family(
    "integer",
    widen="{}::int8",
    key_expressions=("({} # 1)", "(~ {})", "{}::int8", "{}::numeric", "{}::text"),
    foreign_constants=("{}::int8", "({}::numeric + 0.5)", "({}::int8 # 4294967296)"),
)
FLOAT = Family(
    "float",
    widen="{}::float8",
    canonical="({} + 0)",
    key_expressions=("(- {})", "{}::float8"),
    foreign_constants=("{}::float4", "{}::float8"),
)
NUMERIC = Family(
    "numeric",
    widen="{}::numeric",
    canonical="trim_scale({})",
    key_expressions=("(- {})", "({} * 1.0)"),
    foreign_constants=("{}::int4", "({} + 0.001)", "({} * 1.000)", "({} * 1e20)"),
)
TEXT = Family(
    "text",
    widen="{}::text",
    key_expressions=("({} || 'x')", "reverse({})", '({} COLLATE "C")', "md5({})"),
    foreign_constants=("{}::text", "{}::name", "{}::varchar"),
    like_patterns=PATTERNS,
)
BPCHAR = Family(
    "bpchar",
    widen="{}::bpchar",
    canonical="{}::text",
    key_expressions=("{}::text",),
    foreign_constants=("{}::char(80)",),
    like_patterns=PATTERNS,
)
DATE = Family(
    "date",
    foreign_constants=("{}::timestamp", "({} + time '12:00')", "{}::timestamptz"),
)
TIMESTAMP = Family("timestamp", foreign_constants=("{}::date", "{}::timestamptz"))
TIMESTAMPTZ = Family("timestamptz", foreign_constants=("{}::date", "{}::timestamp"))
BOOLEAN = Family("bool", key_expressions=("(NOT {})",))
CASELESS = Family(
    "caseless",
    widen="{}::text",
    canonical="hashtext({})",
    key_expressions=('({} COLLATE "C")',),
)

INT4 = integer("int4", 32)
INT8 = integer("int8", 64)
INTEGERS = (
    integer("int2", 16),
    INT4,
    INT8,
    integer("quantity", 32, "CREATE DOMAIN quantity AS int4"),
)
PLAIN_TEXT = string("text")
CITEXT = DataType(
    "citext",
    Family("citext", canonical="lower({}::text)", like_patterns=PATTERNS),
    word,
    SHORT_STRINGS + LONG_STRINGS,
    respell=lambda text: text.replace("k", "K"),
    setup="CREATE EXTENSION citext",
    toastable=True,
)
CASELESS_TEXT = DataType(
    "text",
    CASELESS,
    word,
    SHORT_STRINGS,
    respell=str.upper,
    collation="caseless",
    setup="CREATE COLLATION caseless "
    "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
)
# A server may lack these.
OPTIONAL_TYPES = (CITEXT, CASELESS_TEXT)
# A hundred rows of it fill the smallest work_mem, so a spill costs little time.
PADDING = DataType("text", Family("padding"), lambda n: str(n).ljust(700, "."))

OTHER_TYPES = (
    DataType("float4", FLOAT, quarters, (*FLOAT_EXTREMES, "16777216")),
    DataType("float8", FLOAT, quarters, (*FLOAT_EXTREMES, "16777217", "5e-324")),
    DataType(
        "numeric",
        NUMERIC,
        quarters,
        (*NUMERIC_EXTREMES, *INFINITIES, "1e40", "1e-40", *WORD_LIMITS),
        respell=with_trailing_zeros,
    ),
    DataType("numeric(12,2)", NUMERIC, quarters, NUMERIC_EXTREMES),
    DataType("numeric(24,5)", NUMERIC, quarters, (*NUMERIC_EXTREMES, "9e18", "1e-5")),
    DataType("numeric(38,10)", NUMERIC, quarters, ("NaN", "9" * 28, "-1e-10")),
    DataType(
        "price",
        NUMERIC,
        quarters,
        NUMERIC_EXTREMES,
        setup="CREATE DOMAIN price AS numeric(15,2)",
    ),
    PLAIN_TEXT,
    string("varchar"),
    string("text", collation='"C"'),
    string("label", setup="CREATE DOMAIN label AS text"),
    DataType("name", TEXT, word, SHORT_STRINGS),
    DataType("char(64)", BPCHAR, word, SHORT_STRINGS),
    DataType(
        "bpchar",
        BPCHAR,
        word,
        SHORT_STRINGS + LONG_STRINGS,
        respell=lambda text: text + "  ",
        toastable=True,
    ),
    DataType(
        "bytea",
        Family("bytea", key_expressions=("({} || '\\x00'::bytea)",)),
        lambda n: "\\x" + f"{n % 2**64:x}".replace("1", "\0").encode().hex(),
        ("", "\\x0000", "\\xff", *LONG_STRINGS),
        toastable=True,
    ),
    DataType(
        "uuid",
        Family("uuid", key_expressions=("{}::text",)),
        lambda n: digest(n) if n % 2 else f"{n % 2**128:032x}",
        ("0" * 32, "f" * 32, "f" * 16 + "0" * 16, "0" * 16 + "f" * 16),
    ),
    DataType(
        "date",
        DATE,
        lambda n: moment(n, 24).date().isoformat(),
        (*INFINITIES, "4713-01-01 BC", "5874897-12-31"),
        sort_key=by_bytes,
    ),
    DataType(
        "timestamp",
        TIMESTAMP,
        lambda n: str(moment(n, 6)),
        (*INFINITIES, "2000-01-01 00:00:00.000001", "294276-12-30 00:00"),
        sort_key=by_bytes,
    ),
    DataType(
        "timestamptz",
        TIMESTAMPTZ,
        lambda n: f"{moment(n, 1)}+00",
        (*INFINITIES, "2000-04-02 07:00+00", "4713-01-02 00:00+00 BC"),
        sort_key=by_bytes,
    ),
    DataType("time", Family("time"), time_of_day, ("24:00:00", "23:59:59.999999")),
    DataType(
        "interval",
        Family("interval", canonical="interval_hash({})", key_expressions=("(- {})",)),
        lambda n: f"{wrap(n, 20)} days",
        ("1 mon", "30 days", "1 day -24 hours", "1 year", "360 days"),
        respell=days_as_hours,
    ),
    DataType(
        "oid",
        Family("oid", key_expressions=("{}::int8",)),
        lambda n: str(n % 2**32),
        ("0", "2147483647", "2147483648", "4294967295"),
        sort_key=by_number,
    ),
    DataType("bool", BOOLEAN, lambda n: "ft"[n % 2]),
    DataType(
        '"char"',
        Family("char"),
        lambda n: f"\\{n % 255 + 1:03o}",
        ("", "\\200", "\\377", "\\177"),
    ),
    DataType(
        "grade",
        Family("enum", key_expressions=("{}::text",)),
        lambda n: f"e{n % 60}",
        # A label added later sorts out of the order of its OID.
        setup=f"CREATE TYPE grade AS ENUM ({ENUM_LABELS});\n"
        "ALTER TYPE grade ADD VALUE 'e0' BEFORE 'e7'",
    ),
    DataType(
        "jsonb",
        Family("jsonb", canonical="jsonb_hash({})"),
        lambda n: f'{{"a": {n}, "b": [1]}}',
        ("null", "{}", "[]", "1", "1.0", *(f'"{text}"' for text in LONG_STRINGS)),
        respell=lambda text: text.replace("[1]", "[1.00]"),
        toastable=True,
    ),
    DataType(
        "int4[]",
        Family("array", widen="{}::text", key_expressions=("ARRAY[{}::text]",)),
        lambda n: f"{{{wrap(n, 32)},{'NULL' if n % 3 else 1}}}",
        ("{}", "{NULL}", "{0,1}", "[0:1]={0,1}", "{{0,1}}", "{" + "7," * 900 + "7}"),
        toastable=True,
    ),
    *OPTIONAL_TYPES,
)
