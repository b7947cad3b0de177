"""The execution models that may trace rays."""

TRACE_RAY_MODELS = ("RayGenerationKHR", "ClosestHitKHR", "MissKHR")
