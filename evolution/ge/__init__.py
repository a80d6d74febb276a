"""Grammatical evolution: strings of codons that a BNF grammar maps to programs."""
