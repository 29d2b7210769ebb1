"""KNIME's language of rules, for the Rule Engine and the Rule-based Row Filter."""
