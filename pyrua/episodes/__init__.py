"""Running episodes, and what is made from their records: statistics, reports, replays and exports."""
