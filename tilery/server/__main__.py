from tilery.server import main

raise SystemExit(main())
