from planning.forecast.views.plan import pool_urls

__all__ = ["pool_urls"]
