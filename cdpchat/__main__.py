from cdpchat.cli import main

main()
