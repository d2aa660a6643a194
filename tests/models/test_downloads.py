"""The tiny profile's model, from each of its sources. tests/test_real_model.py runs a converted one."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gguf
import numpy as np
import pytest

from codeteam.errors import SetupError
from codeteam.models.downloads import obtain
from codeteam.models.ollama import Ollama
from codeteam.settings import TINY_MODEL


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        content = self.server.files.get(self.path.rpartition("/")[2], b"")
        self.send_response(200 if content else 403)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content if self.command == "GET" else b"")

    do_HEAD = do_GET


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    """The files that Hugging Face has, by name."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {}
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/{filename}")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.files
        server.shutdown()


@pytest.fixture(autouse=True)
def own_downloads(home):
    (home / "downloads").unlink()


def install(ollama):
    """Whether it got our template."""
    model = obtain(Ollama(ollama.url), TINY_MODEL, lambda question: True, lambda text: None)
    return "$last" in ollama.models[model.name]["template"]


def original_weights(query):
    """A model of one head and one tensor."""
    data = (query.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
    entry = {"dtype": "BF16", "shape": query.shape, "data_offsets": [0, len(data)]}
    header = json.dumps({"__metadata__": {}, "model.layers.0.self_attn.q_proj.weight": entry}).encode()
    sizes = "num_hidden_layers max_position_embeddings hidden_size intermediate_size num_attention_heads "
    sizes += "num_key_value_heads rope_theta rms_norm_eps vocab_size bos_token_id eos_token_id"
    tokenizer = {"model": {"vocab": {"a": 1, "<s>": 0}, "merges": ["a a"]}, "added_tokens": [{"content": "<s>"}]}
    return {
        "config.json": json.dumps(dict.fromkeys(sizes.split(), 1)).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "model.safetensors": len(header).to_bytes(8, "little") + header + data,
    }


def test_ollamas_library_comes_first_and_gets_our_template(ollama):
    ollama.pullable.add("smollm2:1.7b-instruct-q4_K_M")
    assert install(ollama)
    assert ollama.created[0]["from"] == "smollm2:1.7b-instruct-q4_K_M" and not ollama.blobs


def test_then_the_publishers_gguf(ollama, hub, home):
    hub["smollm2-1.7b-instruct-q4_k_m.gguf"] = b"GGUF"
    assert install(ollama)
    [digest] = ollama.created[0]["files"].values()
    assert ollama.blobs == {digest: b"GGUF"} and digest == f"sha256:{hashlib.sha256(b'GGUF').hexdigest()}"
    assert not list(home.glob("downloads/**/*.gguf"))


def test_then_the_original_weights_converted(ollama, hub, tmp_path):
    hub.update(original_weights(np.arange(4).repeat(32).reshape(4, 32)))
    assert install(ollama)
    (file := tmp_path / "uploaded").write_bytes(*ollama.blobs.values())
    model = gguf.GGUFReader(file)
    [tensor] = model.tensors
    assert tensor.name == "blk.0.attn_q.weight"
    assert gguf.dequantize(tensor.data, tensor.tensor_type)[:, 0].round().tolist() == [0, 2, 1, 3]
    assert model.fields["tokenizer.ggml.tokens"].contents() == ["<s>", "a"]


def test_with_no_source_the_remedy_is_named(ollama):
    with pytest.raises(SetupError, match=r"Could not install smollm2.*Check the network"):
        install(ollama)
    assert not ollama.created
