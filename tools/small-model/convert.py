"""Downloads SmolLM2-135M-Instruct, and writes it as a GGUF file for llama.cpp.

python convert.py OUT.gguf
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

Tensor = NDArray[np.float32]


def read_tensors(path: Path) -> Iterator[tuple[str, Tensor]]:
    """Widens each tensor from bfloat16, which numpy lacks and which is half of a float32."""
    contents = path.read_bytes()
    data_start = 8 + int.from_bytes(contents[:8], "little")
    header = json.loads(contents[8:data_start])
    header.pop("__metadata__", None)
    for name, tensor in header.items():
        start, end = tensor["data_offsets"]
        halves = np.frombuffer(contents[data_start + start : data_start + end], "<u2")
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])


def interleave_halves(weights: Tensor, heads: int) -> Tensor:
    """llama.cpp rotates neighbouring rows of a head, where the original pairs its two halves."""
    by_half = weights.reshape(heads, 2, -1, weights.shape[1])
    return by_half.swapaxes(1, 2).reshape(weights.shape)


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def convert(out: Path) -> None:
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(out, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in read_tensors(folder / "model.safetensors"):
        if "q_proj" in name:
            weights = interleave_halves(weights, config["num_attention_heads"])
        elif "k_proj" in name:
            weights = interleave_halves(weights, config["num_key_value_heads"])
        writer.add_tensor(f"{names.get_name(name.removesuffix('.weight'))}.weight", weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]))
