import errno
import gzip
import hashlib
import pickle
import struct
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reportgen.config.origin import Origin, Place
from reportgen.config.settings import Source
from reportgen.sources import Fingerprint, Need, open_source, open_table, peek
from tests.sources.support import CSV, NEEDS, TABLE, columns_of, opening, read, refusal


@pytest.mark.parametrize("name", ["my scores.CSV", "p[1].csv", "y=9/予測.tsv", "[a]/p.txt", "p.out"])
def test_odd_paths(csv_file, name):
    csv_file("score,sex\n1,decoy\n", "p1.csv")
    assert read(csv_file(CSV, name)) == TABLE


def test_a_path_starts_from_its_config_and_the_fingerprint_is_of_the_bytes(csv_file, tmp_path):
    csv_file(CSV, "in/p.csv")
    origin = Origin(places={(): Place("c.yaml", tmp_path)})
    sha256 = hashlib.sha256(CSV.encode()).hexdigest()
    for typed, name in {"in/p.csv": "in/p.csv", str(tmp_path / "in/p.csv"): "p.csv"}.items():
        with open_source(Source(path=typed), NEEDS, origin, ("data",)) as opened:
            assert opened.fingerprint() == Fingerprint(name, sha256)
            assert columns_of(pickle.loads(pickle.dumps(opened.parts[0])).batches()) == TABLE


@pytest.mark.parametrize("location", ["[x]", "[x]/part-*", "[x]/**/*.csv"])
def test_parts_come_in_natural_order_without_the_files_beside_them(csv_file, tmp_path, location):
    csv_file("score,sex\n0.85,female\n", "[x]/part-2.csv")
    csv_file("SEX;score\nmale;0,125\nmale;0,07\n", "[x]/part-10.csv")
    csv_file("score,sex\n", "[x]/part-11.csv")
    csv_file("", "[x]/part-12.csv")
    for aside in ("_SUCCESS", ".part-2.csv.crc", "README.txt", "plot.png", "_temporary/part-1.csv"):
        csv_file("x", f"[x]/{aside}")
    assert read(tmp_path / location) == TABLE


@pytest.mark.parametrize("location", ["set", "set/**/*", "s*"])
def test_no_data_file_is_left_out_without_a_word(csv_file, tmp_path, location):
    header, *rows = CSV.splitlines(keepends=True)
    csv_file(header + rows[0], "set/part-0.c000")
    csv_file(gzip.compress(b'{"score": 0.125, "sex": "male"}'), "set/part-1.c000.gz")
    csv_file(header + rows[2], "set/part-2")
    for aside in ("part-2.bak", "part-2.csv~", "notes.md", "empty.orc"):
        csv_file("" if "empty" in aside else CSV, f"set/{aside}")
    assert read(tmp_path / location) == TABLE
    csv_file("ORC", "set/part-3.orc")
    assert "part-3.orc: its extension does not tell" in refusal(tmp_path / location)


@pytest.mark.parametrize("location", ["set", "set/*.csv"])
def test_a_broken_link_among_the_parts_is_refused(csv_file, tmp_path, location):
    csv_file(CSV, "set/1.csv")
    (tmp_path / "set/2.csv").symlink_to("gone.csv")
    assert "2.csv: cannot read the file" in refusal(tmp_path / location)


def test_a_file_url_is_decoded_and_a_path_is_not(csv_file, monkeypatch):
    url = csv_file(CSV, "my scores/予 測.csv").as_uri()
    monkeypatch.setenv("LINK", url)
    assert read(url) == read(url.replace("file://", "file://localhost")) == read("${LINK}") == TABLE
    with opening(url) as opened:
        assert opened.name == "予 測.csv"
    assert read(csv_file(CSV, "a%20b.csv")) == TABLE


def test_the_fingerprint_of_parts(csv_file, tmp_path):
    contents = [CSV, CSV + "1,male\n"]
    for number, content in enumerate(contents):
        csv_file(content, f"parts/{number}.csv")
    hashes = "".join(hashlib.sha256(content.encode()).hexdigest() + "\n" for content in contents)
    with opening(tmp_path / "parts") as opened:
        assert opened.fingerprint() == Fingerprint("parts", hashlib.sha256(hashes.encode()).hexdigest())


def test_the_fingerprint_of_a_table_is_of_its_values():
    digests = {
        ("score", "numbers"): struct.pack("<3d", 0.85, 0.125, 0.07),
        ("sex", "blanks"): bytes([0, 1, 0]),
        ("sex", "lengths"): struct.pack("=2i", 6, 5),
        ("sex", "texts"): "femalemâle".encode(),
    }
    lines = "".join(f"{key!r} {hashlib.sha256(data).hexdigest()}\n" for key, data in digests.items())
    with open_table(pa.table({**TABLE, "sex": ["female", None, "mâle"]}), NEEDS) as opened:
        assert opened.fingerprint().sha256 == hashlib.sha256(lines.encode()).hexdigest()


def test_parts_with_different_columns_are_refused(csv_file, tmp_path):
    csv_file("score,sex,a\n1,x,1\n", "parts/1.csv")
    csv_file("score,sex,b\n1,x,1\n", "parts/2.csv")
    message = refusal(tmp_path / "parts")
    assert 'parts/2.csv: its columns differ from those of parts/1.csv: it lacks "a" and adds "b"' in message


def test_folders_inside_a_data_set_are_columns_and_those_above_it_are_not(tmp_path):
    root = tmp_path / "y=9" / "set"
    pq.write_to_dataset(pa.table({**TABLE, "sex": ["a/b", "male", None]}), root, partition_cols=["sex"])
    found = read(root, [*NEEDS, Need("y", "label", "", optional=True)])
    assert dict(zip(*found.values(), strict=True)) == {"a/b": 0.85, "male": 0.125, None: 0.07}


def test_a_variable_is_expanded_but_never_shown(csv_file, tmp_path, monkeypatch):
    csv_file(CSV, "s3cret/p.csv")
    monkeypatch.setenv("FOLDER", str(tmp_path / "s3cret"))
    with opening("${FOLDER}/p.csv") as opened:
        assert opened.fingerprint().name == "${FOLDER}/p.csv"
    assert "s3cret" not in refusal("${FOLDER}/q.csv")
    monkeypatch.delenv("FOLDER")
    assert "data.path: the environment variable FOLDER is not set" in refusal("${FOLDER}/p.csv")


def test_nothing_to_read(csv_file, tmp_path):
    csv_file(CSV, "predictions.csv")
    assert 'Did you mean "predictions.csv"?' in refusal(tmp_path / "prediction.csv")
    assert "no data files" in refusal(tmp_path / "*.parquet")
    assert "either `path`" in refusal()
    assert "data.path" in refusal("a\0b")


def test_a_failing_disk_is_not_the_users_fault(csv_file, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.EIO, "Input/output error")

    path = csv_file(CSV)
    monkeypatch.setattr(Path, "open", fail)
    assert "Input/output error" in refusal(path, exit_code=3)


@pytest.mark.parametrize(
    "content",
    [
        "p,y,n\n0.5,a,\n1,b,x\n2,c,y\n",
        "Run 7, final\n\np;y;n\n0.5;a;\n1;b;x\n2;c;y\n",
        "sep=|\np|y|n\n0.5|a|\n1|b|x\n",
        '"","p","y","n"\n"1",0.5,"a",""\n"2",1,"b","x"\n"3",2,"c","y"\n',
        ",p,y,n\n0,0.5,a,\n1,1,b,x\n2,2,c,y\n",
        "p,y,n\n0.5,a,\n1,b,x\n2,c,\n3,d,\n4,e,\n",
        '"p"\t"y"\t"n"\n"1"\t0.5\t"a"\t""\n"2"\t1\t"b"\t"x"\n"3"\t2\t"c"\t"y"\n',
        "Scores,,\nby,me,\np,y,n\n0.5,a,\n1,b,x\n2,c,y\n",
        '{"p": 0.5, "y": "a"}\n{"p": 1.0, "y": "b", "n": "x"}\n',
    ],
)
def test_peek_finds_the_table_without_names(csv_file, content):
    sample = peek(Source(path=str(csv_file(content, "p"))), Origin(), ("data",), rows=2)
    assert sample == {"p": ["0.5", "1"], "y": ["a", "b"], "n": [None, "x"]}


def test_peek_is_not_misled_by_decimal_commas(csv_file):
    path = csv_file("p;q\n0,5;0,5\n0,1;0,9\n")
    assert peek(Source(path=str(path)), Origin(), ("data",)) == {"p": ["0,5", "0,1"], "q": ["0,5", "0,9"]}
