"""The estimator."""

import html
import io
import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from . import _files
from ._files import Structure
from ._program import FolearnError, FolearnWarning, run


@dataclass(frozen=True, repr=False)
class Report:
    """The page that describes a fit. A notebook shows it."""

    html: str

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 40em; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page to a file."""
        Path(path).write_text(self.html, encoding="utf-8")


class FormulaClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a short logical formula that explains labels.

    Parameters
    ----------
    data : dict of DataFrames, NetworkX graph or path, optional
        A structure that stays the same, so that X only names its elements.
    rank, params, max_size, logic, exact, scores, cost, as_of, timeout
        The flags of ``folearn fit`` with those names. ``cost`` is a pair, and ``timeout`` is in seconds.
    define, ignore : sequence of str
        Further relations for the learner, and the names to hide from it.
    schema : str
        Lines of a schema file, which correct the keys and types of tables.
    table : str
        The name of the table in formulas and SQL, if X is one DataFrame.
    n_jobs, random_state : int, optional
        The most cores to use, by default all, and the seed.
    flags : sequence of str
        Any further arguments of ``folearn fit``.

    Attributes
    ----------
    formula_, english_ : str
        The rule as a formula, and in words.
    report_ : Report
        A page with the rule, its parts and its errors.
    result_ : dict
        What ``folearn fit --json`` prints.
    classes_ : ndarray
        The labels, sorted.
    """

    def __init__(
        self,
        data: "Structure | None" = None,
        *,
        rank: int | None = None,
        params: int | None = None,
        max_size: int | None = None,
        logic: str | None = None,
        exact: bool = False,
        scores: bool = False,
        cost: tuple[float, float] | None = None,
        as_of: str | None = None,
        timeout: float | None = None,
        define: Sequence[str] = (),
        ignore: Sequence[str] = (),
        schema: str = "",
        table: str = "records",
        n_jobs: int | None = None,
        random_state: int | None = None,
        flags: Sequence[str] = (),
    ) -> None:
        self.data = data
        self.rank = rank
        self.params = params
        self.max_size = max_size
        self.logic = logic
        self.exact = exact
        self.scores = scores
        self.cost = cost
        self.as_of = as_of
        self.timeout = timeout
        self.define = define
        self.ignore = ignore
        self.schema = schema
        self.table = table
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.flags = flags

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns the formula.

        X is a table, and y has a label for each row or names the column of labels. Or X is a structure,
        and y names a column or attribute, maps elements or tuples to labels, or is None for a task that
        brings its own examples. With ``data``, X names an element or a tuple in each row, and y labels them.
        """
        with TemporaryDirectory() as name:
            folder, schema = Path(name), self.schema
            if self.data is not None:
                inputs = self._write_examples(folder, self.data, X, y)
            elif _files.is_structure(X):
                inputs = self._write_structure(folder, X, y)
            else:
                inputs, key = self._write_rows(folder, X, y)
                schema = f"{key}\n{schema}"
            if schema:
                (folder / "python.schema").write_text(schema, encoding="utf-8")
                inputs.append("--schema=python.schema")
            outputs = ["--json", "--output=model.json", "--report=report.html"]
            self.result_: dict[str, Any] = json.loads(run(folder, "fit", *inputs, *outputs, *self._arguments()))
            self._model = (folder / "model.json").read_bytes()
            self.report_ = Report((folder / "report.html").read_text(encoding="utf-8"))
        for note in self.result_.get("notes", []):
            warnings.warn(note, FolearnWarning, stacklevel=2)
        self.formula_: str = self.result_["text"]
        self.english_: str = self.result_.get("english", "")
        learned = self.result_["train"].get("labels") or [self.result_["default"], self.result_["label"]]
        if len(self.classes_) == 0:  # the labels lie in a file
            self._set_classes(learned)
        elif len(self.classes_) > 1 and not (_files.is_structure(X) and isinstance(y, str)):
            self._check_classes(learned)
        return self

    def predict(self, X: Any) -> "NDArray[Any] | pd.Series[Any]":
        """Returns a label for each row of X. For a structure, they come as a Series indexed by its elements."""
        table = self._predict(X)
        labels = self.classes_[self._class_numbers(table.column(-1))]
        return pd.Series(labels, index=self._index(X, table)) if _files.is_structure(X) else labels

    def predict_proba(self, X: Any) -> "NDArray[np.float64] | pd.DataFrame":
        """Returns the probability of each of classes_, for each row of X. For a structure, they come as a DataFrame."""
        table = self._predict(X, "--probability")
        probabilities = np.zeros((len(table), len(self.classes_)))
        for column in range(len(self.result_["variables"]), table.num_columns - 2):
            name = table.column_names[column]
            if name.startswith("probability_"):
                label = self._class_number(name.removeprefix("probability_"))
                probabilities[:, label] = table.column(column).cast(pyarrow.float64())
        if len(self.classes_) <= 2:
            positive = table.column(-2).cast(pyarrow.float64()).to_numpy()
            probabilities[:] = 1 - positive[:, np.newaxis]
            probabilities[:, self._class_number(self.result_["label"])] = positive
        probabilities /= probabilities.sum(axis=1, keepdims=True)  # the program rounds them
        if _files.is_structure(X):
            return pd.DataFrame(probabilities, index=self._index(X, table), columns=self.classes_)
        return probabilities

    def _index(self, X: Any, table: pyarrow.Table) -> "pd.Index[Any]":
        """Returns the elements or tuples of a structure that the program's rows are about."""
        nodes = {str(node): node for node in X} if _files.is_graph(X) else {}
        columns = table.columns[: len(self.result_["variables"])]
        names = [[nodes.get(name, name) for name in column.to_pylist()] for column in columns]
        return pd.MultiIndex.from_arrays(names) if len(names) > 1 else pd.Index(names[0], tupleize_cols=False)

    def to_sql(self, dialect: str = "sqlite") -> str:
        """Returns a SELECT of the keys of the rows that the formula accepts. The dialect may be "postgresql"."""
        with self._beside_model() as folder:
            return run(folder, "export", "model.json", "--to=sql", f"--dialect={dialect}").decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model as ``folearn fit -o`` does, for the program's other commands."""
        check_is_fitted(self, "result_")
        Path(path).write_bytes(self._model)

    def _arguments(self) -> list[str]:
        values = {
            "rank": self.rank,
            "params": self.params,
            "max-size": self.max_size,
            "logic": self.logic,
            "cost": None if self.cost is None else f"{self.cost[0]}:{self.cost[1]}",
            "as-of": self.as_of,
            "timeout": self.timeout and f"{self.timeout:f}s",
            "jobs": None if self.n_jobs == -1 else self.n_jobs,
            "seed": self.random_state,
        }
        return [
            *(f"--{flag}={value}" for flag, value in values.items() if value is not None),
            *(["--exact"] if self.exact else []),
            *(["--scores"] if self.scores else []),
            "--labels=classes",
            *(f"--define={text}" for text in _listed(self.define)),
            *(f"--ignore={name}" for name in _listed(self.ignore)),
            *_listed(self.flags),
        ]

    def _set_classes(self, labels: Any) -> None:
        self.classes_: NDArray[Any] = np.unique(pd.Series(labels).drop_duplicates().infer_objects().to_numpy())
        self._spellings = [str(label) for label in self.classes_]

    def _check_classes(self, learned: list[str]) -> None:
        """Raises an error unless the program has kept all classes apart. Otherwise predictions would be wrong."""
        with suppress(FolearnError):
            if len({self._class_number(label) for label in learned}) == len(self.classes_):
                return
        raise FolearnError(
            f"the labels {self._spellings} were read as {learned}: an empty label counts as missing, "
            "and spellings of one truth value, such as yes and true, count as one label"
        )

    def _labels_as_text(self, X: Any, y: Any) -> pd.Categorical:
        """Sets classes_, and returns y as the program gets it: as text."""
        y = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
        check_consistent_length(X, y)
        if y.isna().any():
            raise ValueError("y has missing labels; leave those rows out")
        self._set_classes(y)
        check_classification_targets(np.resize(self.classes_, 2 * len(self.classes_)))
        return pd.Categorical(y, self.classes_).rename_categories(str)

    def _write_examples(self, folder: Path, data: Structure, X: Any, y: Any) -> list[str]:
        labels = self._labels_as_text(X, y)
        if len(self.classes_) == 2:  # the program would print yes and no so anyway
            self._spellings = ["false", "true"]
        return [
            _files.write_structure(folder, data),
            _files.write_tuples(folder, X, np.array(self._spellings)[labels.codes]),
        ]

    def _write_structure(self, folder: Path, X: Structure, y: Any) -> list[str]:
        if isinstance(y, Mapping | pd.Series):
            names, labels = zip(*y.items(), strict=True)
            is_node = _files.is_graph(X) and all(name in X for name in names)  # type: ignore[operator]
            return self._write_examples(folder, X, [str(name) if is_node else name for name in names], labels)
        if y is not None and not isinstance(y, str):
            raise TypeError("with a structure as X, y names a column, or is a dict or Series of labels by element")
        self._set_classes(_files.values_of(X, y) if y else [])
        return [_files.write_structure(folder, X), *([f"--target={y}"] if y else [])]

    def _write_rows(self, folder: Path, X: Any, y: Any) -> tuple[list[str], str]:
        """Returns the arguments, and the line of a schema file that says which columns are the key."""
        self._target = y if isinstance(y, str) else None
        if self._target is not None:
            y = X[self._target]
        frame = self._rows(X, reset=True)
        target = str(getattr(y, "name", None) or "label")
        while target.lower() in (name.lower() for name in [*frame.columns, *_files.index_names(frame)]):
            target += "_"
        _files.write_table(folder, self.table, frame.assign(**{target: self._labels_as_text(frame, y)}))
        levels = _files.index_names(frame) if frame.index.is_unique else []
        table, *key = (json.dumps(name, ensure_ascii=False) for name in [self.table, *levels])
        return [f"./{self.table}.parquet", f"--target={target}"], f"key {table}({', '.join(key)})"

    def _rows(self, X: Any, reset: bool) -> pd.DataFrame:
        """Checks that X has the columns of the training table, and returns it with their names."""
        if not isinstance(X, pd.DataFrame):
            X = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
        else:
            X = X.drop(columns=self._target or [], errors="ignore")
            validate_data(self, X, reset=reset, skip_check_array=True)
        frame = pd.DataFrame(X)
        return _files.as_frame(frame.set_axis(getattr(self, "feature_names_in_", range(frame.shape[1])), axis=1), "c")

    @contextmanager
    def _beside_model(self) -> Iterator[Path]:
        with TemporaryDirectory() as name:
            self.save(Path(name, "model.json"))
            yield Path(name)

    def _predict(self, X: Any, *flags: str) -> pyarrow.Table:
        """Returns what the program prints, as text."""
        with self._beside_model() as folder:
            if _files.is_structure(X):
                inputs = [_files.write_structure(folder, X)]
            elif self.data is not None:
                inputs = [_files.write_structure(folder, self.data), _files.write_tuples(folder, X)]
            elif hasattr(self, "_target"):
                X = self._rows(X, reset=False)
                _files.write_table(folder, self.table, X)
                inputs = [f"./{self.table}.parquet"]
            else:
                raise TypeError("the formula was learned on a structure, so X must be one too")
            printed = run(folder, "predict", "model.json", *inputs, *flags)
        as_text = pyarrow.csv.ConvertOptions(default_column_type=pyarrow.string())
        quoted = pyarrow.csv.ParseOptions(newlines_in_values=True)
        table = pyarrow.csv.read_csv(io.BytesIO(printed), parse_options=quoted, convert_options=as_text)
        if not _files.is_structure(X) and len(table) != len(X):
            raise FolearnError(f"{len(X)} rows got {len(table)} labels")
        return table

    def _class_numbers(self, printed: pyarrow.ChunkedArray) -> NDArray[np.intp]:
        encoded = printed.combine_chunks().dictionary_encode()
        numbers = np.array([self._class_number(text) for text in encoded.dictionary.to_pylist()], dtype=np.intp)
        return numbers[np.asarray(encoded.indices, dtype=np.intp)]

    def _class_number(self, text: str) -> int:
        """Finds a label that the program may print as true for True, as 1 for 1.0, or escaped for spreadsheets."""
        for known in (self._spellings, [label.lower().removesuffix(".0") for label in self._spellings]):
            for candidate in (text, text.removeprefix("'")):
                if candidate in known:
                    return known.index(candidate)
        raise FolearnError(f"the label {text!r} is none of {self._spellings}")


def _listed(texts: Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts
