import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest

from memory.search import embedders, rerankers
from memory.search.embedders import EmbedderUnavailable, embed_passages, embed_query
from memory.search.inference import bert_to_onnx
from memory.search.inference.conversion import converted
from memory.search.inference.files import HubModel, in_folder
from memory.search.rerankers import RerankerUnavailable
from tests.memory.search.tiny_bert import CONFIG, TOKENIZER, TinyBert, write_json

TEXTS = ["bay four is for returns", "park", "park behind the depot"]
BERT = TinyBert()


def unit(vector):
    return pytest.approx(vector / np.linalg.norm(vector), abs=1e-4)


@pytest.fixture
def folder(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(embedders, "_embedders", {})
    monkeypatch.setattr(rerankers, "_rerankers", {})
    folder = tmp_path / "my model"
    settings.MINUTEBOOK_MODEL_CACHE = tmp_path / "cache"
    settings.MINUTEBOOK_EMBEDDINGS = settings.MINUTEBOOK_RERANKER = f"folder:{folder}"
    return BERT.write(folder)


@pytest.fixture
def no_child(monkeypatch, capsys):
    """Runs the converter in this process, which saves starting Python."""

    def run(command, **options):
        return subprocess.CompletedProcess(
            command, bert_to_onnx.main(*command[-4:]), *capsys.readouterr()
        )

    monkeypatch.setattr("memory.search.inference.conversion.subprocess.run", run)


def as_onnx(folder, purpose, name):
    (folder / name).parent.mkdir(exist_ok=True)
    shutil.copy(converted(in_folder(str(folder), ""), purpose, convert=True), folder / name)
    (folder / "model.safetensors").unlink()


def test_converted_minilm_gives_the_vectors_of_its_published_onnx(folder, settings, monkeypatch):
    names = embedders.BUILT_IN["multilingual"].names
    stand_in = HubModel("sentence-transformers/all-MiniLM-L6-v2", names)
    monkeypatch.setitem(embedders.BUILT_IN, "multilingual", stand_in)
    texts = ["Refunds need approval.", "", "仓库", "A long note. " * 100]
    vectors = {}
    for settings.MINUTEBOOK_EMBEDDINGS in ("multilingual", "local"):
        vectors[settings.MINUTEBOOK_EMBEDDINGS] = np.array(embed_passages(texts))
    assert vectors["multilingual"] == pytest.approx(vectors["local"], abs=1e-5)
    shutil.rmtree(settings.MINUTEBOOK_MODEL_CACHE)


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({}, lambda states: states.mean(0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode_max_tokens": True}, lambda states: states.max(0)),
        ({"pooling_mode_mean_sqrt_len_tokens": True}, lambda states: states.mean(0)),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
    ],
)
def test_a_folders_pooling_is_honoured(folder, no_child, pooling, pool):
    write_json(folder / "1_Pooling/config.json", pooling)
    assert embed_passages(TEXTS) == [unit(pool(BERT.states(text))) for text in TEXTS]


def test_a_folders_prompts_case_and_length_are_honoured(folder, no_child):
    prompts = {"query": "query ", "document": "passage "}
    write_json(folder / "config_sentence_transformers.json", {"prompts": prompts})
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": 5, "do_lower_case": True})
    assert embed_passages(["Bay four is for"]) == [unit(BERT.states("passage bay four").mean(0))]
    assert embed_query("PARK") == unit(BERT.states("query park").mean(0))


def test_a_text_is_cut_to_the_models_positions(folder, no_child):
    assert embed_passages(["bay " * 300]) == [unit(BERT.states("bay " * 62).mean(0))]


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_half_precision_weights_are_read(folder, no_child, dtype):
    BERT.write(folder, dtype)
    expected = BERT.states("park").mean(0)
    assert embed_passages(["park"])[0] @ expected / np.linalg.norm(expected) > 0.999


@pytest.mark.parametrize("name", ["model.onnx", "onnx/model.onnx"])
def test_an_onnx_folder_needs_no_conversion(folder, no_child, name):
    as_onnx(folder, "embed", name)
    assert embed_query("park") == unit(BERT.states("park").mean(0))


def test_the_name_follows_the_model_and_not_its_place(folder, no_child, settings, tmp_path):
    name = embedders.model_name()
    assert "my model" not in name
    copy = shutil.copytree(folder, tmp_path / "copy")
    settings.MINUTEBOOK_EMBEDDINGS = f"folder:{copy}"
    assert embedders.model_name() == name
    embed_passages(["park"])

    other = TinyBert(seed=1)
    other.write(copy)
    names = {name, embedders.model_name()}
    assert embed_passages(["park"]) == [unit(other.states("park").mean(0))]
    assert len(embedders._embedders) == 1
    write_json(copy / "1_Pooling/config.json", {"pooling_mode": "cls"})
    assert len({*names, embedders.model_name()}) == 3


def test_an_unchanged_folder_is_not_read_again_for_its_name(folder, monkeypatch):
    name = embedders.model_name()
    monkeypatch.delattr("hashlib.file_digest")
    assert embedders.model_name() == name


def test_a_missing_folder_stops_embedding_and_nothing_else(folder, caplog):
    shutil.rmtree(folder)
    assert embedders.model_name() == embedders.UNREADABLE_FOLDER
    embedders.warm_up()
    assert "MINUTEBOOK_EMBEDDINGS names doesn't exist" in caplog.text
    with pytest.raises(EmbedderUnavailable, match="doesn't exist"):
        embed_query("park")
    with pytest.raises(RerankerUnavailable, match="MINUTEBOOK_RERANKER names doesn't exist"):
        rerankers.score("park", TEXTS)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("tokenizer.json", None, "has no tokenizer.json"),
        ("tokenizer.json", "{}", "tokenizer.json can't be read"),
        ("model.safetensors", None, "has no onnx/model.onnx"),
        ("model.safetensors", "version 1", "model.safetensors is damaged"),
        ("model.onnx", "version 1", "ONNX file is damaged"),
        ("config.json", "{", "config.json isn't valid JSON"),
        ("config.json", "{}", "lacks num_attention_heads"),
        ("config.json", '{"model_type": "mpnet"}', 'model_type is "mpnet".*ONNX export'),
        ("config.json", json.dumps({**CONFIG, "num_hidden_layers": 3}), "lack encoder.layer.2"),
        ("modules.json", '[{"type": "models.Dense"}]', "Dense module"),
        ("modules.json", '[{"type": "models.Pooling"}]', "lacks 1_Pooling/config.json"),
        ("1_Pooling/config.json", '{"pooling_mode": ["cls", "max"]}', "pools by cls and max"),
    ],
)
def test_what_is_wrong_with_a_folder_is_named(folder, no_child, settings, name, content, cause):
    (folder / name).parent.mkdir(exist_ok=True)
    if content is None:
        (folder / name).unlink()
    else:
        (folder / name).write_text(content)
    with pytest.raises(EmbedderUnavailable, match=cause) as failure:
        embed_passages(["park"])
    assert "my model" not in str(failure.value)
    assert not list(settings.MINUTEBOOK_MODEL_CACHE.glob("*.draft"))


def test_a_cache_that_cant_be_written_is_named(folder, no_child, settings):
    settings.MINUTEBOOK_MODEL_CACHE.write_text("A file is in the way.")
    with pytest.raises(EmbedderUnavailable, match="MINUTEBOOK_MODEL_CACHE"):
        embed_passages(["park"])


def test_racing_processes_leave_one_whole_model_after_a_killed_one(folder, settings):
    files = in_folder(str(folder), "")
    draft = settings.MINUTEBOOK_MODEL_CACHE / f"{files.digest[:32]}-embed-1.draft"
    write_json(draft / "model.onnx", "half")
    with ThreadPoolExecutor(2) as pool:
        (path,) = set(pool.map(lambda _: converted(files, "embed", convert=True), range(2)))
    assert not draft.exists()
    assert converted(files, "embed", convert=False) == path
    assert embed_query("park") == unit(BERT.states("park").mean(0))


@pytest.mark.parametrize("labels", [1, 2])
def test_a_folders_cross_encoder_gives_its_logits(folder, no_child, labels):
    model = TinyBert(labels=labels)
    model.write(folder)
    logits = [model.logits("returns", text) for text in TEXTS]
    expected = [row[0] if labels == 1 else row[1] - row[0] for row in logits]
    assert rerankers.score("returns", TEXTS) == pytest.approx(expected, abs=0.1)


def test_a_cross_encoder_may_be_onnx(folder, no_child):
    model = TinyBert(labels=1)
    as_onnx(model.write(folder), "score", "model.onnx")
    assert rerankers.score("bay", ["park"]) == pytest.approx(model.logits("bay", "park"), abs=0.1)


def test_a_model_of_the_other_kind_is_refused(folder, no_child):
    with pytest.raises(RerankerUnavailable, match="another kind of model"):
        rerankers.prepare()
    as_onnx(folder, "embed", "model.onnx")
    rerankers._rerankers.clear()
    with pytest.raises(RerankerUnavailable, match="isn't a cross-encoder"):
        rerankers.prepare()

    as_onnx(TinyBert(labels=1).write(folder), "score", "model.onnx")
    with pytest.raises(EmbedderUnavailable, match="vector for each token"):
        embed_passages(["park"])


def test_a_model_that_fails_on_a_text_is_reported(folder, no_child):
    vocabulary = {**TOKENIZER["model"]["vocab"], "extra": len(TOKENIZER["model"]["vocab"])}
    model = {**TOKENIZER["model"], "vocab": vocabulary}
    write_json(folder / "tokenizer.json", {**TOKENIZER, "model": model})
    with pytest.raises(EmbedderUnavailable, match="failed to run"):
        embed_passages(["extra"])
