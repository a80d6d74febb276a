"""Genetic programming: strongly typed trees that share their subtrees in one DAG."""
