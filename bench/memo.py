"""Stock's figures, remembered between runs so that --quick need not take them again."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Memo:
    def __init__(self, path: Path, *, reuse: bool) -> None:
        self._path = path
        self._reuse = reuse
        self._entries: dict[str, Any] = (
            json.loads(path.read_text()) if path.exists() else {}
        )

    def recall(self, key: object) -> Any:
        return self._entries.get(digest(key)) if self._reuse else None

    def remember(self, key: object, value: object) -> None:
        self._entries[digest(key)] = value
        self._path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._path.with_suffix(".new")
        draft.write_text(json.dumps(self._entries))
        draft.replace(self._path)

    def recall_or(self, key: object, measure: Callable[[], object]) -> Any:
        value = self.recall(key)
        if value is None:
            value = measure()
            self.remember(key, value)
        return value


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
