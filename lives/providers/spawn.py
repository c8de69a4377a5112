from dsh_web.core.llm.client import complete
from dsh_web.core.llm.parts import Prompt, Reply, Target
from dsh_web.core.llm.transport import Deadline


def ask(target: Target, identity: str, question: str, patience: Deadline) -> Reply:
    messages = [{"role": "system", "content": identity}, {"role": "user", "content": question}]
    return complete(target, Prompt(messages), patience)
