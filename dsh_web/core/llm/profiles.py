"""How the OpenAI-compatible APIs differ."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Profile:
    title: str
    url: str = ""
    model: str = ""
    needs_key: bool = False
    length_field: str = "max_tokens"
    thinking_off: dict[str, Any] = field(default_factory=dict)
    #: Some of its models cannot stop thinking, and need room for that in a short answer.
    may_think_anyway: bool = False
    #: Earlier assistant turns must come back with their reasoning.
    wants_reasoning_back: bool = False
    retired: dict[str, str] = field(default_factory=dict)
    context_tokens: int = 32_000


THINKING_DISABLED = {"thinking": {"type": "disabled"}}

PROFILES = {
    "deepseek": Profile(
        "DeepSeek",
        "https://api.deepseek.com",
        model="deepseek-flash",
        needs_key=True,
        thinking_off=THINKING_DISABLED,
        wants_reasoning_back=True,
        retired={"deepseek-chat": "deepseek-flash"},
        context_tokens=128_000,
    ),
    "openai": Profile(
        "OpenAI",
        "https://api.openai.com/v1",
        needs_key=True,
        length_field="max_completion_tokens",
        thinking_off={"reasoning_effort": "none"},
        context_tokens=128_000,
    ),
    "openrouter": Profile(
        "OpenRouter", "https://openrouter.ai/api/v1", needs_key=True, thinking_off={"reasoning": {"effort": "none"}}
    ),
    "qwen": Profile(
        "Qwen (DashScope)",
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        model="qwen-plus",
        needs_key=True,
        thinking_off={"enable_thinking": False},
        context_tokens=128_000,
    ),
    "kimi": Profile(
        "Kimi",
        "https://api.moonshot.cn/v1",
        needs_key=True,
        thinking_off=THINKING_DISABLED,
        may_think_anyway=True,
        wants_reasoning_back=True,
        context_tokens=128_000,
    ),
    "glm": Profile(
        "GLM (Zhipu)",
        "https://open.bigmodel.cn/api/paas/v4",
        needs_key=True,
        thinking_off=THINKING_DISABLED,
        context_tokens=128_000,
    ),
    "siliconflow": Profile(
        "SiliconFlow",
        "https://api.siliconflow.cn/v1",
        needs_key=True,
        thinking_off={"enable_thinking": False},
        may_think_anyway=True,
    ),
    "volcengine": Profile(
        "Volcengine", "https://ark.cn-beijing.volces.com/api/v3", needs_key=True, thinking_off=THINKING_DISABLED
    ),
    "minimax": Profile(
        "MiniMax",
        "https://api.minimaxi.com/v1",
        needs_key=True,
        length_field="max_completion_tokens",
        thinking_off=THINKING_DISABLED,
        may_think_anyway=True,
        context_tokens=128_000,
    ),
    "gemini": Profile(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        needs_key=True,
        thinking_off={"reasoning_effort": "none"},
        may_think_anyway=True,
        context_tokens=128_000,
    ),
    "lm-studio": Profile(
        "LM Studio",
        "http://127.0.0.1:1234/v1",
        thinking_off={"reasoning_effort": "none"},
        may_think_anyway=True,
        context_tokens=4096,
    ),
    "ollama": Profile(
        "Ollama", "http://127.0.0.1:11434/v1", thinking_off={"reasoning_effort": "none"}, context_tokens=4096
    ),
    "llama-cpp": Profile(
        "llama.cpp / vLLM",
        "http://127.0.0.1:8080/v1",
        thinking_off={"chat_template_kwargs": {"enable_thinking": False}},
        context_tokens=8192,
    ),
    "generic": Profile("OpenAI-compatible"),
}


def guess_profile(url: str) -> str:
    address = urlsplit(url)
    if address.netloc.endswith(":11434"):
        return "ollama"
    if address.netloc.endswith(":1234"):
        return "lm-studio"
    hosted = {urlsplit(profile.url).hostname: name for name, profile in PROFILES.items() if profile.needs_key}
    return hosted.get(address.hostname, "generic")


def profile_choices() -> list[tuple[str, str]]:
    return [(name, profile.title) for name, profile in PROFILES.items()]
