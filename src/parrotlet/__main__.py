from parrotlet.cli import main

raise SystemExit(main())
