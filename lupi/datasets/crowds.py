"""Three sets that were labelled on Amazon's Mechanical Turk. z is the worker who gave a label."""

import io
import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset
from lupi.datasets.files import DataFile, on_github, read
from lupi.datasets.source import CatalogueEntry

_MUSIC_COPY = "shahanaibrahimosu/end-to-end-crowdsourcing/7653680c475ba8faa5d4a7b104b42a2a5204cef9"
_MENA = "fmenat/PyLearningCrowds/0edf617d0357a43b48dc53f10f4181ec0163d4db"
_TEST_COPY = "junchenzhi/Logic-LNCL/91c5cff4603f3392f071dd121265ce62af651fb7"
_HASHES = {
    ("music", f"{_MUSIC_COPY}/data/Music"): {
        "music_genre_mturk.csv": "20abf70b06d77653742125d8ae57a6b46d3e6d5e0291de4fc9c76d433cd9b834",
        "music_genre_gold.csv": "28cd73e9bf555e5847de0b0fc4c4998264d4a272d657c452edf2c93c206bda64",
        "music_genre_test.csv": "952b423483bef4e0aa38b628815232b600a745d028fc8dfe8addd49e616931b8",
    },
    ("labelme", f"{_MENA}/data/LabelMe"): {
        "answers.txt": "354c282e10835a59962494acb1d180fe997b65a0aa1e27f870cdb4ef51ef3e2b",
        "LabelMe_VGG_avg_train.npy": (
            "0ddfbcbd722aab70e81525a459cc37d47c1d344322b401ee35a3e9b158a209e8"
        ),
        "LabelMe_VGG_avg_test.npy": (
            "af407538f702f98e775f233652152cdcb58583c9d4668492308151c126ce7873"
        ),
        "LabelMe_Z_train.txt": "229556bdc5da327dd7d4e4154ba180969091c83f43cf8cbee3727131c5a062f6",
        "LabelMe_Z_test.txt": "6d508b638d41fa84b2628615270456df96a49dce18054d201ac6261b03ea77bc",
    },
    ("sentiment", f"{_MENA}/data/Sentiment"): {
        "answers.txt": "fb39e4103f326a2798e5a6b7eeb1840beceb2e826a619cc19089c6a24041f82a",
        "Sentiment_text_train.txt": (
            "bec8026c384e895f48c18e728519aa4dd3f4a362da656623e15d40470def716d"
        ),
        "Sentiment_Z_train.txt": "623ca5a651273e491bbdc39e8a49909323c15df20468780db1b26dd520ed399c",
    },
    ("sentiment", f"{_TEST_COPY}/sentiment/data"): {
        "test_answer.csv": "b1b8b32148a6ed0fc9402249cc89117c32737291e2b377f87f5d96f79be6eb1e",
    },
}
FILES: dict[tuple[str, str], DataFile] = {
    (crowd, name): on_github(name, sha256, place, crowd)
    for (crowd, place), hashes in _HASHES.items()
    for name, sha256 in hashes.items()
}
NO_LABEL = -1
# A word becomes a column if it is in this many training sentences.
MIN_SENTENCES = 20


class Crowd(NamedTuple):
    """Items with their gold classes, and a test set that shares no item with them.

    `answers` has a row for each item and a column for each worker, with `NO_LABEL` in the gaps.
    """

    x: pd.DataFrame
    answers: Array
    gold: Array
    test_x: pd.DataFrame
    test_gold: Array

    def labels(self) -> Dataset:
        """Return a row for each label. It holds nothing of the gold classes."""
        items, workers = np.nonzero(self.answers != NO_LABEL)
        return Dataset(
            self.x.iloc[items].reset_index(drop=True).copy(),  # in one block, or pandas warns
            pd.Series([f"worker_{worker}" for worker in workers], name="worker", dtype="category"),
            pd.Series(self.answers[items, workers], name="label"),
            groups=pd.Series(items, name="item"),
        )


def music() -> Crowd:
    labels, songs, test = (
        pd.read_csv(_open("music", f"music_genre_{part}.csv"), index_col="id")
        for part in ("mturk", "gold", "test")
    )
    genres = pd.Index(sorted(set(songs["class"])))
    workers, names = pd.factorize(labels["annotator"], sort=True)
    answers = np.full((len(songs), len(names)), NO_LABEL)
    answers[songs.index.get_indexer(labels.index), workers] = _numbered(labels, genres)
    # The index is a file's name, which starts with the true genre.
    x, test_x = (part.drop(columns="class").reset_index(drop=True) for part in (songs, test))
    crowd = Crowd(x, answers, _numbered(songs, genres), test_x, _numbered(test, genres))
    return _without_repeats(crowd, _contents(x), _contents(test_x))


def labelme() -> Crowd:
    x, test_x = (
        pd.DataFrame(np.load(_open("labelme", f"LabelMe_VGG_avg_{part}.npy"))).add_prefix("vgg_")
        for part in ("train", "test")
    )
    # In these files' names, Z is the gold class.
    answers, gold, test_gold = (
        _integers("labelme", f"{name}.txt")
        for name in ("answers", "LabelMe_Z_train", "LabelMe_Z_test")
    )
    crowd = Crowd(x, answers, gold, test_x, test_gold)
    return _without_repeats(crowd, _contents(x), _contents(test_x))


def sentiment() -> Crowd:
    texts = _open("sentiment", "Sentiment_text_train.txt").read().decode().splitlines()
    test = pd.read_csv(_open("sentiment", "test_answer.csv"))
    words, test_words = (
        [re.findall("[a-z0-9]+", text.lower()) for text in part]
        for part in (texts, test["Input.original_sentence"])
    )
    counts = Counter(word for sentence in words for word in set(sentence))
    common = sorted(word for word, count in counts.items() if count >= MIN_SENTENCES)
    crowd = Crowd(
        _has_words(words, common),
        _integers("sentiment", "answers.txt"),
        _integers("sentiment", "Sentiment_Z_train.txt"),
        _has_words(test_words, common),
        test["Input.true_sent"].to_numpy(),
    )
    return _without_repeats(crowd, list(map("".join, words)), list(map("".join, test_words)))


def _open(crowd: str, name: str) -> io.BytesIO:
    return io.BytesIO(read(FILES[crowd, name]))


def _integers(crowd: str, name: str) -> Array:
    return np.loadtxt(_open(crowd, name)).astype(int)


def _numbered(rows: pd.DataFrame, genres: "pd.Index[Any]") -> Array:
    return np.asarray(genres.get_indexer(pd.Index(rows["class"])))


def _has_words(sentences: Sequence[Sequence[str]], words: Sequence[str]) -> pd.DataFrame:
    column = {word: at for at, word in enumerate(words)}
    flags = np.zeros((len(sentences), len(words)), np.uint8)
    for row, sentence in zip(flags, sentences, strict=True):
        row[[column[word] for word in sentence if word in column]] = 1
    return pd.DataFrame(flags, columns=[f"has_{word}" for word in words])


def _contents(x: pd.DataFrame) -> list[bytes]:
    return [row.tobytes() for row in x.to_numpy()]


def _without_repeats(crowd: Crowd, train: Sequence[Hashable], test: Sequence[Hashable]) -> Crowd:
    """Drop the test items that are training items too, judged by these keys."""
    seen = set(train)
    is_new = np.array([key not in seen for key in test])
    test_x = crowd.test_x[is_new].reset_index(drop=True)
    return crowd._replace(test_x=test_x, test_gold=crowd.test_gold[is_new])


CROWDS: dict[str, Callable[[], Crowd]] = {
    "music": music,
    "labelme": labelme,
    "sentiment": sentiment,
}


def _source(name: str, title: str, description: str, credit: str, dropped: str) -> CatalogueEntry:
    return CatalogueEntry(
        title,
        f"{description} A row is one label, z is its worker, and a group is one item. y is the "
        "worker's label and not the gold one, so a score here measures agreement with workers.",
        f"{credit} No licence is stated.",
        lambda: CROWDS[name]().labels(),
        tuple(file for (crowd, _), file in FILES.items() if crowd == name),
        why_missing="No worker has labelled a new item.",
        dropped=dropped,
    )


_TURK = "workers on Mechanical Turk"
SOURCES = {
    "music": _source(
        "music",
        "Music genres, by a crowd",
        "44 workers sort 700 songs into ten genres. x is 124 audio features.",
        f"F. Rodrigues, F. Pereira and B. Ribeiro (2013) and {_TURK}, on the GTZAN songs.",
        "The gold genre is left out, and so is the song's file name, which holds it.",
    ),
    "labelme": _source(
        "labelme",
        "LabelMe scenes, by a crowd",
        "59 workers sort 1,000 photographs into eight scenes. x is 512 features from VGG-16.",
        f"F. Rodrigues and F. Pereira (2018) and {_TURK}, with F. Mena's features.",
        "The gold scene is left out.",
    ),
    "sentiment": _source(
        "sentiment",
        "Sentiment, by a crowd",
        "203 workers judge 4,999 sentences from film reviews, and 1 is positive. x has a flag for "
        f"each word that is in {MIN_SENTENCES} or more of the sentences.",
        f"F. Rodrigues, F. Pereira and B. Ribeiro (2013) and {_TURK}, on B. Pang and L. Lee's "
        "sentences.",
        "The gold sentiment is left out.",
    ),
}
