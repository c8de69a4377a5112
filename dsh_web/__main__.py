from dsh_web.cli import main

main()
