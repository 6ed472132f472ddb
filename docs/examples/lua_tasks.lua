local orders = {}

function take_orders(count)
  for order = 1, count do
    table.insert(orders, order)
    coroutine.yield()
  end
end

function cook(count)
  for _ = 1, count do
    while #orders == 0 do
      coroutine.yield()
    end
    table.remove(orders, 1)
  end
end

spawn(take_orders, 100)
spawn(take_orders, 100)
spawn(cook, 200)
spawn(function() print("open") end)
