"""Why a model call can refuse."""

from g6.core import Code

NOT_CONFIGURED = Code("G6_E_LLM_NOT_CONFIGURED", "No model is set, or its key or a setting is missing.")
NOT_INSTALLED = Code("G6_E_LLM_NOT_INSTALLED", "LiteLLM, which calls the model, is not installed.")
DENIED = Code("G6_E_LLM_DENIED", "The provider did not accept the key or the account.")
REJECTED = Code("G6_E_LLM_REJECTED", "The provider rejected the request, as it does for an unknown model.")
UNAVAILABLE = Code("G6_E_LLM_UNAVAILABLE", "The provider was unreachable, failing or rate-limiting.")
TIMEOUT = Code("G6_E_LLM_TIMEOUT", "The provider did not answer in time.")
CONTEXT_FULL = Code("G6_E_LLM_CONTEXT_FULL", "The conversation does not fit the model's context window.")
MALFORMED_CALL = Code("G6_E_LLM_MALFORMED_CALL", "The provider could not parse the model's tool call.")
TRUNCATED = Code("G6_E_LLM_TRUNCATED", "The model's reply was cut off at its token limit.")
BAD_REPLY = Code("G6_E_LLM_BAD_REPLY", "The model's reply was not the JSON that was asked for.")
