"""The files of the policy folder that XPolicyLab runs."""
