"""SmolLM2's published weights as an 8-bit GGUF file, which every release of Ollama imports."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

# The gguf package cannot write q4_K_M.
_KIND = gguf.GGMLQuantizationType.Q8_0


def write_gguf(target: Path, config_file: Path, tokenizer_file: Path, weights_file: Path) -> None:
    config = json.loads(config_file.read_bytes())
    writer = gguf.GGUFWriter(target, "llama", use_temp_file=True)
    _add_shape(writer, config)
    _add_tokenizer(writer, config, json.loads(tokenizer_file.read_bytes()))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for source, weights in _tensors(weights_file):
        if (name := names.get_name(source, try_suffixes=(".weight",))) is None:
            raise ValueError(f"the tensor {source} is unknown")
        if heads := rotated.get(source.split(".")[-2]):
            # Transformers rotates the two halves of a head against each other, and llama.cpp neighbouring rows.
            weights = weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, _KIND), raw_dtype=_KIND)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(file: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Read here, since the safetensors package needs PyTorch for bfloat16."""
    with file.open("rb") as content:
        header = json.loads(content.read(int.from_bytes(content.read(8), "little")))
        header.pop("__metadata__", None)
        start = content.tell()
        for name, entry in header.items():
            if entry["dtype"] != "BF16":
                raise ValueError(f"the tensor {name} is not in bfloat16")
            begin, end = entry["data_offsets"]
            content.seek(start + begin)
            upper_halves = np.frombuffer(content.read(end - begin), "<u2").reshape(entry["shape"])
            yield name, (upper_halves.astype(np.uint32) << 16).view(np.float32)
