"""What only documents need: records that are conserved, patterns, conditions and facts."""
