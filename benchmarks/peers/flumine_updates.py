"""Backs the home side once, when its price first passes a threshold, in flumine's simulation."""

import json
import logging
import sys
import time

from flumine import BaseStrategy, FlumineSimulation, clients
from flumine.order.ordertype import LimitOrder
from flumine.order.trade import Trade
from flumine.streams.betfairhistoricalstream import BetfairHistoricalStream
from flumine.utils import get_price

settings = json.loads(sys.argv[1])
logging.disable(logging.CRITICAL)
taken = {}


class Threshold(BaseStrategy):
    def check_market_book(self, market, market_book):
        return market_book.status == "OPEN" and not market_book.inplay

    def process_market_book(self, market, market_book):
        runner = market_book.runners[0]
        price = get_price(runner.ex.available_to_back, 0)
        if price and price >= settings["threshold"] and market.market_id not in taken:
            trade = Trade(market.market_id, runner.selection_id, runner.handicap, self)
            market.place_order(trade.create_order("BACK", LimitOrder(price, 2.0)))
            taken[market.market_id] = price


began = time.perf_counter()
simulation = FlumineSimulation(client=clients.SimulatedClient())
simulation.add_strategy(
    Threshold(streams=[BetfairHistoricalStream(each) for each in settings["markets"]])
)
simulation.run()
seconds = time.perf_counter() - began
print(json.dumps({"seconds": seconds, "bets": len(taken), "odds": sum(taken.values())}))
