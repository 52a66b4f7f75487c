"""Backends that are other programs: benchmarks that call a policy server, environments, recorded frames.

benchmark   what a benchmark must say of itself     hosted     one episode: a step in, an action out
backend     the five methods over that episode      host       a workspace and an evaluator for each one
xpolicylab, openpi   the two wire protocols         keymap     a benchmark of XPolicyLab, as plain data
environment an object in another Python             frames/    recorded frames
"""
