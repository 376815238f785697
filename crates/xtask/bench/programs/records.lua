local N, seed, totals = 5000, 23, {}
local regions = { "north", "south", "east", "west", "centre" }
for _ = 1, 400 do
  local orders = {}
  for i = 0, N - 1 do
    seed = seed * 48271 % 2147483647
    orders[#orders + 1] = {
      id = i, region = regions[seed % 5 + 1], count = seed % 9 + 1, price = seed % 1000 * 0.25,
      state = seed % 7 == 0 and "returned" or "paid",
    }
  end
  for _, order in ipairs(orders) do
    if order.count > 5 then order.price = order.price * 0.5 end
  end
  for _, order in ipairs(orders) do
    if order.state == "paid" then
      local total = totals[order.region]
      if not total then
        total = { orders = 0, worth = 0 }
        totals[order.region] = total
      end
      total.orders, total.worth = total.orders + 1, total.worth + order.count * order.price
    end
  end
end
for _, region in ipairs(regions) do
  print(string.format("%s %d %d", region, totals[region].orders, math.floor(totals[region].worth)))
end
