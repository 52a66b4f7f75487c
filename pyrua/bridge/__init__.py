"""Answers a benchmark's client as a policy, and shows it to the evaluator as one more backend.

benchmark   what a benchmark must say of itself     trial      one episode: a step in, an action out
backend     the five methods over a trial           host       a workspace and an evaluator for each trial
xpolicylab, openpi   the two wire protocols         keymap     a benchmark of XPolicyLab, as plain data
"""
