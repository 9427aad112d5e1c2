from labelbudget.cli import main

raise SystemExit(main())
