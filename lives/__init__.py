import dsh_web.aliases  # noqa: F401
