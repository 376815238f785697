<?php
$text = '';
$fields = 0;
for ($i = 0; $i < 20000; $i++) $text .= $i . ',widget,' . $i % 97 . ",in stock,Shanghai\n";
for ($round = 0; $round < 60; $round++)
    foreach (explode("\n", $text) as $line) $fields += count(explode(',', $line));
echo $fields, "\n";
