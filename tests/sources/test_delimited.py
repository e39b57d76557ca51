import bz2
import gzip
import lzma
import zipfile

import pyarrow as pa
import pytest

from reportgen.sources import Need
from tests.sources.support import CSV, NEEDS, TABLE, batches_of, opening, read, refusal

FORMS = {
    "byte-order mark": "\ufeff" + CSV,
    "CRLF": CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "mixed line ends": "score,sex\r\n0.85,female\n0.125,male\r0.07,male\r\r\n",
    "no last line end": CSV.rstrip(),
    "semicolons": CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "pipes": CSV.replace(",", "|"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'score,sex\n"0,85",female\n"0,125",male\n"0,07",male\n',
    "percent": "score,sex\n85%,female\n12.5 %,male\n7%,male\n",
    "quoted": '"score","sex"\n"0.85","female"\n"0.125","male"\n"0.07","male"',
    "spaces": " score , sex \n 0.85 ,\u00a0female \n0.125, male\n\t0.07,male \n",
    "spaces around quotes": 'n, "score" , "sex"\n "a, b", "0.85", "female" \nc, 0.125, "male"\nd,0.07,male\n',
    "names in another case": CSV.replace("score,sex", "Score,ＳＥＸ"),
    "title": 'Model 7, "final\nsex\n\n' + CSV,
    "padded title": "Scores;\n;\n" + CSV.replace(",", ";"),
    "sep line": "sep=;\n" + CSV.replace(",", ";"),
    "sep line with a rare separator": "sep=^\n" + CSV.replace(",", "^"),
    "starts at B3": ",,\n,,\n,score,sex\n,0.85,female\n,0.125,male\n,0.07,male\n",
    "blank rows": 'score,sex\n\n0.85,female\n   \n,\n0.125,male\n,,,,\n" ",""\n0.07,male\n \n\n',
    "trailing separator": CSV.replace("\n", ",\n"),
    "trailing separator on rows": "score,sex\n0.85,female,\n0.125,male,\n0.07,male,\n",
    "trailing separator on the header": CSV.replace("sex", "sex,"),
    "trailing separator on one row": CSV.replace("female", "female,"),
    "R's write.csv": '"","score","sex"\n"1",0.85,"female"\n"2",0.125,"male"\n"3",0.07,"male"\n',
    "R's write.table": '"score"\t"sex"\n"7"\t0.85\t"female"\n"x"\t0.125\t"male"\n"9"\t0.07\t"male"\n',
    "R's write.table unquoted": "score,sex\n1,0.85,female\n2,0.125,male\n3,0.07,male\n",
    "other columns": "x,sex,x,score\n1,female,,0.85\n2,male,,0.125\n3,male,,0.07\n",
    "quoted line ends": 'score,sex,"a\nb"\n0.85,female,"1\n0.5,male,""\n"\n0.125,male,\n0.07,male,"\r\n"\n',
    "stray quotes": 'score,sex,n\n0.85,female,5" nail\n0.125,male,"Big" Joe\n0.07,male,6" nail\n',
}


@pytest.fixture(params=["one block", "many blocks"])
def any_blocks(request):
    if request.param == "many blocks":
        request.getfixturevalue("short_runs")


@pytest.mark.parametrize("form", FORMS)
def test_a_form_reads_as_the_clean_file(csv_file, any_blocks, form):
    assert read(csv_file(FORMS[form])) == TABLE


FAULTS = {
    "cut off": (CSV + "0.3", ["p.csv:5:", '"0.3"', 'before column "sex"']),
    "too many": (CSV + "0.3,male,x\n0.1,male\n", ["p.csv:5:", "3 fields", '"x" has no column']),
    "unquoted decimal commas": ("score,sex\n0,85,female\n0,12,male\n0,7,male\n", ["p.csv:2:", "3 fields"]),
    "value after a trailing separator": ("score,sex\n0.1,a,\n0.2,b,\n0.3,c,d\n", ["p.csv:4:", '"d"']),
    "unclosed quote": ('score,sex\n0.1,a\n0.2,"b\n0.3,c\n', ["p.csv:3:", "unclosed quote", '0.2,"b']),
    "unclosed before a later quote": ('score,sex,n\n0.1,a,"x\n0.2,b,"y"\n', ["p.csv:2:", "unclosed quote"]),
    "unclosed in the header": ('score,"sex\n0.1,a\n', ["p.csv:1:", "unclosed quote"]),
    "unclosed at the end": ('score,sex\n0.1,"a', ["p.csv:2:", "unclosed quote"]),
    "missing": ("scores,sex\n1,a\n", ['c.yaml:7: score: no column "score" in p.csv. Did you mean "scores"?']),
    "all missing": ("Title\na;b\n1;2\n", ['Its columns are "a", "b".']),
    "repeated": ("score,sex,score\n1,a,2\n", ['"score" is repeated in p.csv', "columns 1", "and 3"]),
    "repeated in two cases": ("Score,sex,SCORE\n1,a,2\n", ["repeated", '"Score"', '"SCORE"']),
    "text": ('T\n\nscore,sex\n0.1,"a\r\nb"\n\n,\nhigh,c\n', ['p.csv:8: column "score": "high" is not']),
    "infinity": (CSV + "-inf,male\n", ['p.csv:5: column "score": "-inf"']),
    "overflow": (CSV + "1e999,male\n", ['p.csv:5: column "score": "1e999"']),
    "second header": (CSV + CSV, ['p.csv:5: column "score": "score"']),
    "header sorted down": ("0.1,a\n0.2,b\nscore,sex\n", ["rows of data above the header"]),
    "empty": (" \n", ["p.csv", "empty"]),
    "Latin-1": (CSV.encode() + b"0.1,m\xe2le\n", ["p.csv:5:", "data.encoding"]),
    "UTF-16": (CSV.encode("utf-16"), ["data.encoding"]),
    "UTF-16 without a mark": (CSV.encode("utf-16-le"), ["data.encoding"]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused_with_its_place(csv_file, any_blocks, fault):
    content, phrases = FAULTS[fault]
    message = refusal(csv_file(content))
    assert [phrase for phrase in phrases if phrase not in message] == [], message


def test_a_row_with_only_other_values_is_kept(csv_file, any_blocks):
    others = "," * 40
    path = csv_file(f"score,sex{others}z\n,{others}\n,{others}1\nNA,{others}\n0.5,a{others}\n")
    assert read(path) == {"score": [None, None, 0.5], "sex": [None, None, "a"]}


def test_every_row_knows_its_line(csv_file, any_blocks):
    with opening(csv_file('T\nscore,sex\n1,a\n\n,\n2,"b\nb"\r\n  \r3,c')) as opened:
        places = [batch.locate(row) for batch in batches_of(opened) for row in range(batch.size)]
    assert places == ["p.csv:3", "p.csv:6", "p.csv:9"]


def test_labels_and_texts_stay_as_typed(csv_file):
    path = csv_file("a,b\n007,NA\n7,null\n1.0,\n 7 ,None\n")
    needs = [Need("a", "label", ""), Need("b", "text", "")]
    assert read(path, needs) == {"a": ["007", "7", "1.0", "7"], "b": ["NA", "null", None, "None"]}
    with opening(path, needs) as opened:
        assert batches_of(opened)[0].labels["a"].dictionary.to_pylist() == ["007", "7", "1.0"]


def test_an_exact_name_wins_and_forms_of_a_letter_match(csv_file):
    needs = [Need("p", "number", ""), Need("caf\u00e9", "text", "")]
    assert read(csv_file("P,p,cafe\u0301\n1,2,x\n"), needs) == {"p": [2], "caf\u00e9": ["x"]}


def test_one_column_serves_several_needs_and_an_optional_one_may_lack(csv_file):
    needs = [*NEEDS, *NEEDS, Need("score", "text", ""), Need("fold", "label", "", optional=True)]
    with opening(csv_file(FORMS["decimal commas"]), needs) as opened:
        (batch,) = batches_of(opened)
    assert batch.texts["score"].to_pylist() == ["0,85", "0,125", "0,07"]
    assert batch.numbers["score"].tolist() == TABLE["score"]
    assert list(batch.labels) == ["sex"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "UTF8", "utf-8-sig"])
def test_the_encoding_key(csv_file, any_blocks, encoding):
    path = csv_file((CSV + "1,mâle\n").encode(encoding))
    assert read(path, encoding=encoding)["sex"] == [*TABLE["sex"], "mâle"]


@pytest.mark.parametrize(("delimiter", "typed"), [(" ", " "), (":", ":"), ("\t", "tab"), ("\t", "\\t")])
def test_the_delimiter_key(csv_file, delimiter, typed):
    assert read(csv_file(FORMS["quoted"].replace(",", delimiter)), delimiter=typed) == TABLE


@pytest.mark.parametrize(
    "setting",
    [{"format": "doc"}, {"sheet": "A"}],
)
def test_a_wrong_key_is_named(csv_file, setting):
    assert f"data.{next(iter(setting))}:" in refusal(csv_file(CSV), **setting)


COMPRESSORS = {
    "gz": gzip.compress,
    "BZ2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
}


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_compressed_text_is_read_unless_cut_off(csv_file, extension):
    packed = COMPRESSORS[extension](CSV.encode())
    assert read(csv_file(packed, f"p.csv.{extension}")) == TABLE
    assert "cut off" in refusal(csv_file(packed[:-9], f"p.csv.{extension}"))


def test_a_zip_archive_of_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.writestr("p.csv", CSV)
        archive.writestr("__MACOSX/._p.csv", "x")
    assert read(tmp_path / "p.zip") == TABLE
    with zipfile.ZipFile(tmp_path / "p.zip", "a") as archive:
        archive.writestr("q.csv", CSV)
    assert "2 files" in refusal(tmp_path / "p.zip")
