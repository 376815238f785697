<?php
$total = 0;
for ($i = 0; $i < 1000000; $i++)
    $total += (int)(string)($i * 31) + (float)(string)($i + 0.25) + strlen(sprintf('%.2f|%5d', $i / 7, $i));
printf("%.2f\n", $total);
