<?php
for ($i = 0; $i < 1000; $i++) $lines[] = '10.0.' . $i % 256 . ".7 GET /items/$i 200 user$i@example.org";
$text = implode("\n", $lines);
$total = 0;
for ($round = 0; $round < 400; $round++) {
    foreach ($lines as $line)
        if (preg_match('/^(\S+) (GET|POST) (\S+) (\d+)/', $line, $m)) $total += strlen($m[3]);
    $total += preg_match_all('/\w+@\w+\.org/', $text, $m);
}
echo $total, "\n";
