"""Published experiments, each redone and judged against its source."""
