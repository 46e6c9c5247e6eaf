"""Changes that the `plant` fixture makes in a worker."""

import ctypes


def rebuild_libllama(change):
    """Make the installed libllama seem to have another `llama_model_params`."""
    from catalog.loaders.engines.backends import libllama, llama_cpp

    real = libllama.function
    kind = real("llama_model_default_params").restype
    size, at, more = ctypes.sizeof(kind), 24, b"\x02" * 8

    def defaults():
        data = bytes(real("llama_model_default_params")())
        return kind.from_buffer_copy(
            data[:at] + more + data[at:] if change == "moved" else bytes(size)
        )

    def load(path, given):
        data = bytes(given)
        data = data[:at] + data[at + len(more) :] + bytes(len(more))
        return real("llama_model_load_from_file")(path, kind.from_buffer_copy(data))

    own = {"llama_model_default_params": defaults, "llama_model_load_from_file": load}
    if change == "wrong ids":
        own = {"llama_tokenize": lambda *_: 0}
    libllama.function = llama_cpp.function = lambda name: own.get(name) or real(name)


def log_runs(log):
    """Write a line each time that the engine `tokenizers` is given texts."""
    from catalog.loaders.engines.backends import tokenizer_json

    def logged(encode):
        def run(*arguments):
            with open(log, "a") as lines:
                print("run", file=lines)
            return encode(*arguments)

        return run

    def load(what, real=tokenizer_json.load):
        made = real(what)
        return made._replace(encode=logged(made.encode), with_offsets=logged(made.with_offsets))

    tokenizer_json.load = load
