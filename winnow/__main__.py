from winnow.app.cli import main

main()
