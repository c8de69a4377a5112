"""The names of the background tasks. A queued message outlives an upgrade, so none of them may ever change.

Code wakes a task by its name here, since the task itself imports that code.
"""

from typing import Final


class Task:
    SENSES_SAMPLE_PULSE: Final = "senses.tasks.sample_pulse"
    SENSES_SETTLE: Final = "senses.tasks.settle"
    SENSES_SETTLE_MIND: Final = "senses.tasks.settle_mind"
    VOICE_REWRITE_PENDING: Final = "voice.tasks.rewrite_pending"
    VOICE_WRITE_DAY_FILES: Final = "voice.tasks.write_day_files"
    VOICE_SWEEP: Final = "voice.tasks.sweep"
    CHAT_WRITE_REPLY: Final = "lives.chat.tasks.write_reply"
    CHAT_SWEEP: Final = "lives.chat.tasks.sweep"
    CHAT_CHECK_IN: Final = "lives.chat.tasks.check_in"
    MEMORY_EMBED: Final = "lives.memory.tasks.embed"
    HARNESS_SWEEP: Final = "dsh_web.harness.tasks.sweep"
    HARNESS_FORGET: Final = "dsh_web.harness.tasks.forget"
    HARNESS_CATCH_UP: Final = "dsh_web.harness.tasks.catch_up"
    HARNESS_ADOPT: Final = "dsh_web.harness.tasks.adopt"
    SENSES_SPEAK: Final = "senses.tasks.speak"
    SENSES_DELIVER: Final = "senses.tasks.deliver"
