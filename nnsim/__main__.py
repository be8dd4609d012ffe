from nnsim.cli import main

main()
