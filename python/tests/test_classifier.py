"""These tests run the program that is on the PATH."""

import pickle
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from folearn import FolearnError, FolearnWarning, FormulaClassifier

ROOT = Path(__file__).parents[2]


def orders(seed, n=200):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"amount": 100 * rng.integers(1, 10, n), "city": rng.choice(["Nîmes", "NA", "007"], n)})
    return X, ((X.amount >= 500) & (X.city != "NA")).rename("late")


def shop(seed, n=80):
    rng = np.random.default_rng(seed)
    tickets = pd.DataFrame({"customer_id": rng.integers(1, n + 1, 2 * n), "topic": rng.choice(list("abc"), 2 * n)})
    customers = pd.DataFrame({"id": range(1, n + 1), "age": rng.integers(18, 80, n)})
    customers["churned"] = customers.id.isin(tickets.customer_id[tickets.topic == "a"]).astype(float)
    return {"customer": customers, "ticket": tickets.rename_axis("id")}


def painted(seed):
    graph, rng = nx.gnm_random_graph(80, 100, seed=seed), np.random.default_rng(seed)
    nx.set_node_attributes(graph, {v: str(rng.choice(["red", "blue", "tan"])) for v in graph}, "colour")
    return graph, {v: any(graph.nodes[u]["colour"] == "red" for u in graph[v]) for v in graph}


@pytest.mark.parametrize("labels", [(False, True), (0, 1), (7.0, 2.0), ("NA", "=a,\nb")])
def test_new_rows_get_labels_of_the_same_type(labels):
    X, y = orders(1)
    model = FormulaClassifier().fit(X, [labels[late] for late in y])
    X, y = orders(2)
    predicted = pickle.loads(pickle.dumps(model)).predict(X)
    assert predicted.tolist() == [labels[late] for late in y]
    assert type(predicted.tolist()[0]) is type(labels[0])


def test_more_labels_and_repeated_rows():
    X = pd.DataFrame({"id": [1, 1, 2] * 30, "n": [1, 1, 2, 3, 3, 3] * 15})
    assert FormulaClassifier().fit(X, X.n * 10).predict(X).tolist() == (X.n * 10).tolist()


def test_periods_and_bins():
    X = pd.DataFrame({"month": pd.period_range("2020-01", periods=60, freq="M"), "bin": pd.cut([1, 5, 9] * 20, 3)})
    y = (X.month >= "2022-01") & (X.bin.cat.codes == 1)
    assert FormulaClassifier().fit(X, y).score(X, y) == 1


def test_formula_english_report_and_sql():
    X, y = orders(1)
    frame = X.assign(late=y).set_axis(pd.Index(range(1000, 1200), name="number"))
    model = FormulaClassifier(table="orders").fit(frame, "late")
    assert 'city(x1) != "NA"' in model.formula_
    assert "amount" in model.english_
    assert "amount" in model.report_._repr_html_()
    assert model.score(frame, frame.late) == 1
    with closing(sqlite3.connect(":memory:")) as db:
        frame.to_sql("orders", db)
        assert sorted(key for (key,) in db.execute(model.to_sql())) == frame.index[frame.late].tolist()


def test_pipeline_and_search():
    X, y = orders(1)
    pipeline = make_pipeline(StandardScaler(), FormulaClassifier())
    assert cross_val_score(pipeline, X[["amount"]], X.amount > 500, cv=3).tolist() == [1, 1, 1]
    assert GridSearchCV(FormulaClassifier(), {"max_size": [1, 2]}, cv=3).fit(X, y).best_params_ == {"max_size": 2}


def test_tables():
    tables, new = shop(1), shop(2)
    model = FormulaClassifier().fit(tables, "customer.churned")
    assert model.predict(new).to_dict() == {f"customer:{c.id}": c.churned for c in new["customer"].itertuples()}
    labels = tables["customer"].pop("churned")
    keys = tables["customer"].id.rename("customer")
    assert cross_val_score(FormulaClassifier(tables), keys, labels, cv=3).tolist() == [1, 1, 1]


def test_graph():
    (graph, labels), (new, wanted) = painted(1), painted(2)
    assert FormulaClassifier().fit(graph, labels).predict(new).to_dict() == wanted
    assert cross_val_score(FormulaClassifier(graph), list(labels), list(labels.values()), cv=3).tolist() == [1, 1, 1]


@pytest.mark.parametrize("words", [(False, True), ("nein", "ja"), (-1, 1), ("far", "near")])
def test_labels_of_nodes_come_back(words):
    graph, labels = painted(1)
    labels = {v: words[label] for v, label in labels.items()}
    assert FormulaClassifier().fit(graph, labels).predict(graph).to_dict() == labels
    nx.set_node_attributes(graph, labels, "near")
    assert FormulaClassifier().fit(graph, "near").predict(graph).to_dict() == labels


def test_pairs():
    graph = nx.path_graph(12, nx.DiGraph)
    labels = {(u, v): v == u + 2 for u in graph for v in graph}
    accepted = FormulaClassifier().fit(graph, labels).predict(nx.path_graph("abcd", nx.DiGraph))
    assert accepted.to_dict() == {("a", "c"): True, ("b", "d"): True}


def test_path():
    model = FormulaClassifier().fit(ROOT / "examples" / "grandparent")
    assert model.formula_ == "exists z1 (parent(x1, z1) & parent(z1, x2))"
    assert model.classes_.tolist() == ["false", "true"]


@pytest.mark.parametrize("labels", [["yes", "Yes"], ["yes", "true", "no"], ["", "a", "b"]])
def test_labels_that_the_program_merges_are_refused(labels):
    X = pd.DataFrame({"a": list(range(len(labels))) * 12})
    with pytest.raises(FolearnError, match="were read as"):
        FormulaClassifier().fit(X, labels * 12)


def test_a_scorecard_takes_many_labels_from_a_file():
    model = FormulaClassifier(scores=True).fit(ROOT / "examples" / "shop", "Ticket.topic")
    assert list(model.classes_) == ["billing", "delivery", "returns"]


def test_errors_and_notes():
    X, y = orders(1)
    with pytest.raises(NotFittedError):
        FormulaClassifier().predict(X)
    with pytest.raises(FolearnError, match="amount"):
        FormulaClassifier(ignore=["amout"]).fit(X, y)
    with pytest.raises(ValueError, match="city"):
        FormulaClassifier().fit(X, y).predict(X[["amount"]])
    with pytest.warns(FolearnWarning, match="tags"):
        FormulaClassifier().fit(X.assign(tags=[[1]] * len(X)), y)


def test_the_examples_of_the_manual(monkeypatch):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert names["model"].result_["errors"] == 0


@pytest.mark.parametrize("scores", [False, True])
@pytest.mark.parametrize("labels", [[False, True], ["z", "a"], ["low", "mid", "top"]])
def test_the_likeliest_label_is_the_predicted_one(labels, scores):
    X, _ = orders(1)
    y = np.array(labels)[(X.amount.to_numpy() - 100) * len(labels) // 900]
    model = FormulaClassifier(scores=scores).fit(X, y)
    probabilities = model.predict_proba(X)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert list(model.classes_[probabilities.argmax(axis=1)]) == list(model.predict(X)) == list(y)


def test_probabilities_of_a_graph_come_by_node():
    graph, labels = painted(1)
    probabilities = FormulaClassifier().fit(graph, labels).predict_proba(graph)
    assert (probabilities[True] > 0.5).to_dict() == labels


def test_many_numbers_as_labels_are_classes():
    X = pd.DataFrame({"kind": list("abcdefghijkl") * 10})
    y = np.array(list(range(12)) * 10)
    assert list(FormulaClassifier().fit(X, y).predict(X)) == list(y)
