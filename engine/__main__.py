from overround.cli import main

main()
