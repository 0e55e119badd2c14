"""Downloads a SmolLM2 model and saves it for llama.cpp: `to_gguf.py NAME FILE`.

llama.cpp's own converter is not in its conda package, and needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import deserialize

name, target = sys.argv[1], Path(sys.argv[2])
files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
folder = Path(snapshot_download(name, allow_patterns=files, cache_dir=target.parent / "hub"))
config, tokenizer = (json.loads((folder / file).read_text("utf-8")) for file in files[:2])
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

writer = gguf.GGUFWriter(target.with_suffix(".part"), "llama")
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType["CONTROL" if t in special else "NORMAL"] for t in tokens])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for key, tensor in deserialize((folder / "model.safetensors").read_bytes()):
    # A bfloat16 is the upper half of a float32.
    bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
    values = bits.view(np.float32).reshape(tensor["shape"])
    if count := heads.get(key.split(".")[-2]):
        # llama.cpp rotates neighbouring rows of a head, and transformers its two halves.
        values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
    stored = values.astype(np.float16) if values.ndim > 1 else values
    writer.add_tensor(names.get_name(key, try_suffixes=[".weight"]), stored)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
target.with_suffix(".part").rename(target)
