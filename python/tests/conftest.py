import pytest
from support import simulated_panel, simulated_prices


@pytest.fixture
def prices():
    return simulated_prices()


@pytest.fixture
def panel():
    return simulated_panel()
