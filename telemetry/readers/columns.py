"""Other spellings of the columns that several tables share. Case, spaces and punctuation never matter."""

TIME = [
    "time",
    "datetime",
    "date_time",
    "start_time",
    "start",
    "ts",
    "timestamp_utc",
    "time_utc",
    "created_at",
    "started_at",
]
CLASS = ["workload", "workload_class", "class_name"]
MODEL = ["model_version", "model_name", "model_group"]
INPUT_TOKENS = [
    "prompt_tokens",
    "context_tokens",
    "request_tokens",
    "input_length",
    "input_len",
    "prompt_len",
    "prompt_length",
    "tokens_in",
    "isl",
]
OUTPUT_TOKENS = [
    "completion_tokens",
    "generated_tokens",
    "response_tokens",
    "output_length",
    "output_len",
    "generation_tokens",
    "tokens_out",
    "osl",
]
CACHED_TOKENS = ["cached_input_tokens", "input_cached_tokens", "cache_read_input_tokens", "cache_read_tokens"]
RATE = ["rate", "offered_rate", "request_rate", "qps", "rps"]
CONCURRENCY = ["offered_concurrency", "max_concurrency", "users", "conc"]
