"""Everything below the contract: gate, control loop, audit log and perception files."""
