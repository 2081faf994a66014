"""One random table: its columns, and the script that gives it a history."""

from dataclasses import dataclass
from random import Random

from datatypes import INT4, PADDING, TEXT, DataType, quote
from partitions import PARTITION_KEY, Scheme, create_partitioned, table_options
from relations import Column, Table
from values import Scale, Spread, Values, random_values, respelled

Kind = tuple[DataType, Scale]

PARTIAL_INDEX_CONDITION = "id % 2 <> 0"
MAX_INDEXED_LENGTH = 200


@dataclass
class Attribute:
    name: str
    datatype: DataType
    scale: Scale
    values: Values
    not_null: bool = False

    @property
    def declaration(self) -> str:
        constraint = " NOT NULL" if self.not_null else ""
        return f"{self.name} {self.datatype.declaration}{constraint}"


class TableBuilder:
    def __init__(
        self,
        rng: Random,
        name: str,
        rows: int,
        kinds: list[Kind],
        scheme: Scheme | None,
        is_padded: bool = False,
        is_writable: bool = False,
    ) -> None:
        self.rng = rng
        self.name = name
        self.scheme = scheme
        # A table that queries change has no constraints for them to break.
        self.is_writable = is_writable
        self.script: list[str] = []
        self.leading_columns: set[str] = set()

        # Rows with a negative id are deleted after the load.
        dead = rng.choice((0, 0, rows // 10, min(rows, 400) + 3))
        self.ids = list(range(-dead, rows))
        if rng.random() < 0.6:
            rng.shuffle(self.ids)
        self.rows = rows

        # The first rows are loaded before columns are added and dropped.
        self.early_rows = rng.choice((20, len(self.ids) // 2, len(self.ids)))
        self.kept = [self.attribute(f"c{n}", kind) for n, kind in enumerate(kinds)]
        self.added = [
            self.attribute(f"added{n}", rng.choice(kinds))
            for n in range(rng.choice((0, 0, 1, 2)))
        ]
        self.dropped = [
            self.attribute(f"dropped{n}", rng.choice(kinds))
            for n in range(rng.choice((0, 0, 1, 2)))
        ]
        if scheme:
            key = self.attribute(PARTITION_KEY, (scheme.datatype, scheme.scale))
            self.kept.append(key)
        if is_padded:
            padding: Values = [
                PADDING.render(rng.randrange(rows * 2)) for _ in self.ids
            ]
            padding[-1] = rng.choice((None, padding[-1], padding[-1]))
            self.kept.append(Attribute("pad", PADDING, Scale(), padding))
        ids: Values = [str(n) for n in self.ids]
        not_null = not is_writable and rng.random() < 0.7
        self.kept.append(Attribute("id", INT4, Scale(), ids, not_null))

    def attribute(self, name: str, kind: Kind) -> Attribute:
        values = random_values(self.rng, *kind, len(self.ids))
        not_null = None not in values and self.rng.random() < 0.5
        return Attribute(name, *kind, values, not_null and not self.is_writable)

    def build(self) -> Table:
        first_layout = self.kept + self.dropped
        self.rng.shuffle(first_layout)
        statistics = self.rng.choices(("fresh", "stale", "none"), (7, 2, 1))[0]

        self.create(first_layout)
        self.copy(first_layout, slice(self.early_rows))
        self.add_and_drop_columns()
        if statistics == "stale":
            self.script.append(f"ANALYZE {self.name};")
        self.copy(self.kept + self.added, slice(self.early_rows, None))
        self.leave_dead_rows()
        self.create_indexes()
        if statistics == "fresh":
            command = self.rng.choice(("ANALYZE", *["VACUUM ANALYZE"] * 3))
            self.script.append(f"{command} {self.name};")
        columns = tuple(self.describe(a) for a in self.kept + self.added)
        return Table(self.name, columns, self.rows, is_partitioned=bool(self.scheme))

    def create(self, layout: list[Attribute]) -> None:
        declarations = [attribute.declaration for attribute in layout]
        if self.scheme:
            self.script += create_partitioned(
                self.rng,
                self.name,
                declarations,
                f"{self.scheme.strategy} ({PARTITION_KEY})",
                self.scheme.bounds,
            )
        else:
            columns, options = ", ".join(declarations), table_options(self.rng)
            self.script.append(f"CREATE TABLE {self.name} ({columns}) {options};")
        for attribute in layout:
            if attribute.datatype.toastable and self.rng.random() < 0.4:
                storage = self.rng.choice(("EXTERNAL", "MAIN"))
                self.alter(f"ALTER {attribute.name} SET STORAGE {storage}")

    def alter(self, action: str) -> None:
        self.script.append(f"ALTER TABLE {self.name} {action};")

    def copy(self, layout: list[Attribute], rows: slice) -> None:
        fields = [
            [
                "\\N" if text is None else text.replace("\\", "\\\\")
                for text in respelled(self.rng, a.datatype, a.values[rows])
            ]
            for a in layout
        ]
        names = ", ".join(attribute.name for attribute in layout)
        self.script.append(f"COPY {self.name} ({names}) FROM stdin;")
        self.script += map("\t".join, zip(*fields, strict=True))
        self.script.append("\\.")

    def add_and_drop_columns(self) -> None:
        for attribute in self.dropped:
            self.alter(f"DROP COLUMN {attribute.name}")
        for attribute in self.added:
            values = attribute.values
            # A default is kept in one catalog row, so it cannot be long.
            usable = [text for text in values[:20] if text is None or len(text) < 200]
            default = self.rng.choice(usable) if usable else None
            attribute.not_null &= default is not None
            early = min(self.early_rows, len(values))
            values[:early] = [default] * early
            self.alter(f"ADD COLUMN {attribute.declaration} DEFAULT {quote(default)}")

    def leave_dead_rows(self) -> None:
        if len(self.ids) > self.rows:
            self.script.append(f"DELETE FROM {self.name} WHERE id < 0;")
        if self.rng.random() < 0.3:
            self.script.append(f"UPDATE {self.name} SET id = id WHERE id % 9 = 0;")

    def create_indexes(self) -> None:
        rng = self.rng
        if rng.random() < (0.8 if self.rows > 1000 else 0.3):
            unique = "" if self.scheme or self.is_writable else "UNIQUE "
            self.script.append(f"CREATE {unique}INDEX ON {self.name} (id);")
            self.leading_columns.add("id")
        indexable = [
            attribute
            for attribute in self.kept + self.added
            if all(len(text or "") <= MAX_INDEXED_LENGTH for text in attribute.values)
        ]
        for _ in range(rng.randint(2, 4) if self.rows > 1000 else rng.randint(0, 1)):
            self.create_index(rng.sample(indexable, min(len(indexable), 3)))

    def create_index(self, attributes: list[Attribute]) -> None:
        rng, first = self.rng, attributes[0].name
        self.leading_columns.add(first)
        if rng.random() < 0.05:
            self.script.append(f"CREATE INDEX ON {self.name} USING hash ({first});")
            return
        keys = attributes[: rng.choice((1, 1, 2, 3))]
        sql = f"CREATE INDEX ON {self.name} ({', '.join(map(self.index_key, keys))})"
        if rng.random() < 0.25:
            sql += f" INCLUDE ({attributes[-1].name}, id)"
        if rng.random() < 0.25:
            condition = rng.choice((PARTIAL_INDEX_CONDITION, f"{first} IS NOT NULL"))
            sql += f" WHERE {condition}"
        self.script.append(f"{sql};")

    def index_key(self, attribute: Attribute) -> str:
        rng, datatype, sql = self.rng, attribute.datatype, attribute.name
        if (datatype.family is TEXT or datatype.collation) and rng.random() < 0.35:
            sql += rng.choice((' COLLATE "POSIX"', ' COLLATE "C"', " text_pattern_ops"))
            if datatype.collation or datatype.name == "name":
                sql = sql.removesuffix(" text_pattern_ops")
        return sql + rng.choice(
            ("", "", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")
        )

    def describe(self, attribute: Attribute) -> Column:
        live = [v for n, v in zip(self.ids, attribute.values, strict=True) if n >= 0]
        drawn = self.rng.sample(live, min(len(live), 12))
        return Column(
            attribute.name,
            attribute.datatype,
            Spread.of(live),
            tuple(text for text in drawn if text is not None),
            attribute.scale,
            is_partition_key=attribute.name == PARTITION_KEY,
            leads_index=attribute.name in self.leading_columns,
        )
