#include <stdio.h>
#include <string.h>

int main(void) {
    long n, integers = 0, letters = 0;
    double x, floats = 0;
    char word[64];
    while (scanf("%ld %lf %63[a-z]", &n, &x, word) == 3) {
        integers += n;
        floats += x;
        letters += (long)strlen(word);
    }
    printf("%ld %.2f %ld\n", integers, floats, letters);
}
