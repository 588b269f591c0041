// The driver for the scenarios in tests/clients, whose README has the orders and reports.

using System;
using System.Collections.Concurrent;
using System.Globalization;
using System.IO;
using System.Net.Sockets;
using System.Threading.Tasks;
using Lobbyd.Testing;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

var port = int.Parse(Environment.GetEnvironmentVariable("CONTROL_PORT")!, CultureInfo.InvariantCulture);
using var control = new TcpClient("127.0.0.1", port) { NoDelay = true };
using var input = new StreamReader(control.GetStream());
using var output = new StreamWriter(control.GetStream()) { AutoFlush = true };
using var orders = new BlockingCollection<string>();
_ = Task.Factory.StartNew(ReadOrders, TaskCreationOptions.LongRunning);

using var driver = new Driver(output);
while (!orders.IsCompleted)
{
    if (orders.TryTake(out var order, millisecondsTimeout: 10))
    {
        using var reader = new JsonTextReader(new StringReader(order)) { DateParseHandling = DateParseHandling.None };
        driver.Obey(JObject.Load(reader));
    }
    driver.Poll();
}

void ReadOrders()
{
    try
    {
        while (input.ReadLine() is { } line) orders.Add(line);
    }
    finally
    {
        orders.CompleteAdding();
    }
}
